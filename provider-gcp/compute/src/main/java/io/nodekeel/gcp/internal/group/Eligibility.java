package io.nodekeel.gcp.internal.group;

import com.google.cloud.compute.v1.InstanceGroupManager;
import io.nodekeel.gcp.internal.api.Gke;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.lookup.Lookup;
import java.util.Optional;

/** Whether a group may be scaled. */
final class Eligibility {
  private Eligibility() {}

  /** Why the group must be left alone: mostly, because something else adds and removes its VMs. */
  static Optional<String> objection(
      GroupName name,
      InstanceGroupManager group,
      TemplateInfo templateInfo,
      GroupSettings settings,
      Lookup<Gke.Cluster, Gke.Autoscaling> gke) {
    if (settings.minSize() > settings.maxSize()) {
      return Optional.of(
          "its min-size is above its max-size; see " + settings.minSizeOrigin().orElseThrow());
    } else if (!group.getStatus().getAutoscaler().isEmpty()) {
      return Optional.of(
          "the Compute Engine autoscaler "
              + Links.lastPart(group.getStatus().getAutoscaler())
              + " is attached to it; delete that first");
    } else if (!name.location().isZone()
        && !group.getUpdatePolicy().getInstanceRedistributionType().equals("NONE")) {
      return Optional.of(
          "Compute would delete busy VMs to balance its zones; set its instance redistribution type to NONE");
    } else if (templateInfo.ofGke() && !settings.allowGke()) {
      return Optional.of(
          "it belongs to a GKE node pool; turn off that pool's autoscaling, then set allow-gke");
    } else if (templateInfo.fixedSize()) {
      return Optional.of(
          "its MachinePool sets its size; annotate that with cluster.x-k8s.io/replicas-managed-by");
    }
    // If GKE cannot be asked, allow-gke is the user's word that its autoscaler is off.
    return templateInfo
        .gkePool()
        .filter(
            pool ->
                gke.await(pool.cluster())
                    .filter(on -> on.pools().contains(pool.name()))
                    .isPresent())
        .map(pool -> "GKE autoscales its node pool " + pool.name() + "; turn that off first");
  }
}
