package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import io.nodekeel.kubernetes.internal.facts.Storage;
import java.util.List;

/** Confines a pod to the nodes that its volumes allow. */
final class VolumeRules {
  private VolumeRules() {}

  static void apply(PodFacts pod, Draft draft, Lookup lookup) {
    for (String key : pod.volumeClaims()) {
      String subject = "PersistentVolumeClaim " + key;
      Storage.Claim claim = lookup.find(Kind.VOLUME_CLAIM, key).orElse(null);
      if (claim == null) {
        draft.cannotEvaluate(subject + ", which was not found");
        continue;
      }
      if (claim.deleted()) {
        draft.cannotEvaluate(subject + ", which is being deleted");
      }
      if (claim.exclusive() && pod.stage() != PodFacts.Stage.BOUND) {
        lookup.under(Kind.POD, PodFacts.usingVolumeClaim(key)).stream()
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
      if (claim.volume().isEmpty()) {
        applyUnbound(subject, claim, draft, lookup);
      } else {
        lookup
            .find(Kind.VOLUME, claim.volume())
            .ifPresentOrElse(
                volume -> draft.confineTo(volume.nodes()),
                () ->
                    draft.cannotEvaluate(
                        "PersistentVolume " + claim.volume() + ", which was not found"));
      }
    }
  }

  private static void applyUnbound(
      String subject, Storage.Claim claim, Draft draft, Lookup lookup) {
    Storage.Provisioning provisioning =
        lookup.find(Kind.STORAGE_CLASS, claim.storageClass()).orElse(null);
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
