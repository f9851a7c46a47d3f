package io.nodekeel.kubernetes.internal.api;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.AttachedVolume;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.Storage;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds the volumes that are attached to a node and that none of its pods uses. The Node's status
 * lists a volume until it has been unmounted and its detachment has begun. Its VolumeAttachment
 * lasts until that has ended, but needs a permission that may be missing.
 */
public final class DetachingVolumes {
  private static final String CSI_PREFIX = "kubernetes.io/csi/";

  private final ApiServer server;
  private final ClusterView view;

  public DetachingVolumes(ApiServer server, ClusterView view) {
    this.server = server;
    this.view = view;
  }

  public List<String> on(String nodeName) throws IOException {
    try {
      Node node = server.client().nodes().withName(nodeName).get();
      List<Storage.Attachment> attachments = view.byIndex(Kinds.VOLUME_ATTACHMENT, nodeName);
      if (node == null
          || node.getStatus() == null
          || (node.getStatus().getVolumesAttached().isEmpty() && attachments.isEmpty())) {
        return List.of();
      }
      List<Pod> pods = podsOn(node);
      Set<String> inUse = volumesClaimedBy(pods);
      return Stream.concat(
              unusedInStatus(node.getStatus(), pods, inUse).stream(),
              attachments.stream()
                  .map(Storage.Attachment::volume)
                  .filter(name -> !inUse.contains(name))
                  .sorted())
          .toList();
    } catch (KubernetesClientException e) {
      throw ApiServer.failure("read the volumes of node " + nodeName, e);
    }
  }

  private Set<String> volumesClaimedBy(List<Pod> pods) {
    return pods.stream()
        .flatMap(
            pod ->
                pod.getSpec().getVolumes().stream()
                    .flatMap(volume -> claimOf(pod, volume).stream()))
        .flatMap(claim -> view.find(Kinds.VOLUME_CLAIM, claim).stream())
        .map(Storage.Claim::volume)
        .filter(name -> !name.isEmpty())
        .collect(toImmutableSet());
  }

  private List<String> unusedInStatus(NodeStatus status, List<Pod> pods, Set<String> inUse) {
    Set<String> attached =
        new TreeSet<>(Lists.transform(status.getVolumesAttached(), AttachedVolume::getName));
    long unnamed =
        pods.stream()
            .flatMap(pod -> pod.getSpec().getVolumes().stream())
            .filter(DetachingVolumes::isInlineDisk)
            .count();
    for (String name : attached.isEmpty() ? Set.<String>of() : inUse) {
      PersistentVolumeSpec spec = read(name).map(PersistentVolume::getSpec).orElse(null);
      if (spec != null && spec.getCsi() != null) {
        attached.remove(
            CSI_PREFIX + spec.getCsi().getDriver() + "^" + spec.getCsi().getVolumeHandle());
      } else if (spec == null
          || (spec.getNfs() == null && spec.getLocal() == null && spec.getHostPath() == null)) {
        unnamed++;
      }
    }
    // The attachment of an in-tree volume has a name that only its plug-in knows. Such volumes of
    // the remaining pods are taken to be those that the kubelet still has mounted.
    status.getVolumesInUse().stream()
        .filter(attached::contains)
        .limit(unnamed)
        .toList()
        .forEach(attached::remove);
    return List.copyOf(attached);
  }

  private List<Pod> podsOn(Node node) {
    List<Pod> pods = new ArrayList<>();
    server.list(
        Kinds.POD,
        "v1",
        new ListOptionsBuilder()
            .withFieldSelector(
                "spec.nodeName=" + node.getMetadata().getName() + "," + ApiServer.UNFINISHED),
        pod -> pods.add((Pod) pod));
    return pods;
  }

  /** It is listed by name, which needs no permission beyond that of the watch. */
  private Optional<PersistentVolume> read(String name) {
    return server
        .client()
        .persistentVolumes()
        .withField("metadata.name", name)
        .list()
        .getItems()
        .stream()
        .findFirst();
  }

  private static Optional<String> claimOf(Pod pod, Volume volume) {
    String namespace = pod.getMetadata().getNamespace() + "/";
    if (volume.getPersistentVolumeClaim() != null) {
      return Optional.of(namespace + volume.getPersistentVolumeClaim().getClaimName());
    }
    return volume.getEphemeral() == null
        ? Optional.empty()
        : Optional.of(namespace + pod.getMetadata().getName() + "-" + volume.getName());
  }

  private static boolean isInlineDisk(Volume volume) {
    return volume.getGcePersistentDisk() != null
        || volume.getAwsElasticBlockStore() != null
        || volume.getAzureDisk() != null
        || volume.getIscsi() != null
        || volume.getFc() != null;
  }
}
