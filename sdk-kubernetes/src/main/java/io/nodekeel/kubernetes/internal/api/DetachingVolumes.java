package io.nodekeel.kubernetes.internal.api;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.AttachedVolume;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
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
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the volumes that are attached to a node and that none of its pods uses. It goes by the
 * Node's status, which lists a volume until it has been unmounted and its detachment has begun.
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
      return node == null
              || node.getStatus() == null
              || node.getStatus().getVolumesAttached().isEmpty()
          ? List.of()
          : unused(node);
    } catch (KubernetesClientException e) {
      throw ApiServer.failure("read the volumes of node " + nodeName, e);
    }
  }

  private List<String> unused(Node node) {
    Set<String> attached =
        new TreeSet<>(
            Lists.transform(node.getStatus().getVolumesAttached(), AttachedVolume::getName));
    Set<String> claims = new HashSet<>();
    int unnamed = 0;
    for (Pod pod : podsOn(node)) {
      for (Volume volume : pod.getSpec().getVolumes()) {
        claimOf(pod, volume).ifPresent(claims::add);
        unnamed += isInlineDisk(volume) ? 1 : 0;
      }
    }
    for (String claim : claims) {
      PersistentVolumeSpec spec = volumeOf(claim).map(PersistentVolume::getSpec).orElse(null);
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
    node.getStatus().getVolumesInUse().stream()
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
  private Optional<PersistentVolume> volumeOf(String claim) {
    return view.find(Kinds.VOLUME_CLAIM, claim)
        .map(Storage.Claim::volume)
        .filter(name -> !name.isEmpty())
        .flatMap(
            name ->
                server
                    .client()
                    .persistentVolumes()
                    .withField("metadata.name", name)
                    .list()
                    .getItems()
                    .stream()
                    .findFirst());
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
