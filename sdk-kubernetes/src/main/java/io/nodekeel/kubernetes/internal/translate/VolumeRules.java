package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.Storage;
import java.util.List;
import java.util.Optional;

/**
 * Confines a pod to the nodes that its volumes allow, and lists those that count toward a node's
 * limits.
 */
final class VolumeRules {
  private VolumeRules() {}

  static void apply(PodInfo pod, PodDraft draft, Lister lister, ClusterDrivers drivers) {
    for (String key : pod.volumeClaims()) {
      String subject = "PersistentVolumeClaim " + key;
      Storage.Claim claim = lister.find(Kinds.VOLUME_CLAIM, key).orElse(null);
      if (claim == null) {
        draft.cannotEvaluate(subject + ", which was not found");
        continue;
      }
      if (claim.deleted()) {
        draft.cannotEvaluate(subject + ", which is being deleted");
      }
      if (claim.exclusive() && pod.stage() != PodInfo.Stage.BOUND) {
        lister.byIndex(Kinds.POD, PodInfo.usingVolumeClaim(key)).stream()
            .filter(user -> user.stage() == PodInfo.Stage.BOUND)
            .findFirst()
            .ifPresent(
                user ->
                    draft.hinder(
                        "its "
                            + subject
                            + " is ReadWriteOncePod, and pod "
                            + user.id()
                            + " uses it"));
      }
      attached(key, claim, lister)
          .flatMap(volume -> asCounted(volume, key, claim, lister, drivers))
          .ifPresent(draft::attach);
      if (claim.volume().isEmpty()) {
        applyUnbound(subject, claim, draft, lister);
      } else {
        lister
            .find(Kinds.VOLUME, claim.volume())
            .ifPresentOrElse(
                volume -> draft.confineTo(volume.nodes()),
                () ->
                    draft.cannotEvaluate(
                        "PersistentVolume " + claim.volume() + ", which was not found"));
      }
    }
  }

  /** A volume that is yet to be made goes by its claim. */
  private static Optional<Volume> attached(String key, Storage.Claim claim, Lister lister) {
    Optional<Volume> volume =
        claim.volume().isEmpty()
            ? lister
                .find(Kinds.STORAGE_CLASS, claim.storageClass())
                .map(provisioning -> new Volume(provisioning.driver(), "claim " + key))
            : lister
                .find(Kinds.VOLUME, claim.volume())
                .map(bound -> new Volume(bound.driver(), bound.handle()));
    return volume.filter(found -> !found.driver().isEmpty());
  }

  /** An id makes a shape of its own, so it is kept only where pods may share a limited volume. */
  private static Optional<Volume> asCounted(
      Volume volume, String key, Storage.Claim claim, Lister lister, ClusterDrivers drivers) {
    if (claim.multiNode() || lister.byIndex(Kinds.POD, PodInfo.usingVolumeClaim(key)).size() > 1) {
      return Optional.of(volume).filter(shared -> drivers.limitsVolumesOf(shared.driver()));
    }
    return Optional.of(new Volume(volume.driver(), ""));
  }

  private static void applyUnbound(
      String subject, Storage.Claim claim, PodDraft draft, Lister lister) {
    Storage.Provisioning provisioning =
        lister.find(Kinds.STORAGE_CLASS, claim.storageClass()).orElse(null);
    if (provisioning == null && !claim.storageClass().isEmpty()) {
      draft.cannotEvaluate("StorageClass " + claim.storageClass() + ", which was not found");
    } else if (provisioning == null || !provisioning.waitsForPod()) {
      draft.hinder("its " + subject + " has no volume yet");
    } else if (!provisioning.makesVolumes()) {
      draft.cannotEvaluate(subject + ", which waits for a volume that is made by hand");
    } else if (!claim.selectedNode().isEmpty()) {
      draft.confineTo(
          NodeSelector.allOf(List.of(LabelRequirement.in(NodeLabels.NAME, claim.selectedNode()))));
    } else {
      draft.confineTo(provisioning.nodes());
    }
  }
}
