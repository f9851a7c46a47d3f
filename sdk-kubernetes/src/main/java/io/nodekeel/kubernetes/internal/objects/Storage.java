package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.constraints.ZoneLabels;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The summaries of the objects that tie a pod's volumes to nodes. Absent text is empty. */
public final class Storage {
  private Storage() {}

  /**
   * A PersistentVolumeClaim.
   *
   * @param selectedNode the node for which its volume is being made
   * @param exclusive whether only one pod may use it
   */
  public record Claim(
      String volume, String storageClass, String selectedNode, boolean exclusive, boolean deleted)
      implements ObjectInfo {
    static Claim read(PersistentVolumeClaim claim, ParseContext context) {
      var spec = claim.getSpec();
      return new Claim(
          nullToEmpty(spec.getVolumeName()),
          context.text(
              context
                  .annotations()
                  .getOrDefault(
                      "volume.beta.kubernetes.io/storage-class", spec.getStorageClassName())),
          context.text(context.annotation("volume.kubernetes.io/selected-node")),
          spec.getAccessModes().contains("ReadWriteOncePod"),
          claim.isMarkedForDeletion());
    }
  }

  /** A PersistentVolume, and the nodes that reach it. */
  public record Volume(NodeSelector nodes) implements ObjectInfo {
    private static final ImmutableList<String> LEVELS = ImmutableList.of("zone", "region");

    static Volume read(PersistentVolume volume, ParseContext context) {
      NodeSelector nodes =
          Optional.ofNullable(volume.getSpec().getNodeAffinity())
              .map(affinity -> affinity.getRequired())
              .map(
                  required ->
                      Selectors.anyOf(required.getNodeSelectorTerms(), ZoneLabels.OF_ANY_DRIVER))
              .orElse(NodeSelector.ANY);
      return context.share(new Volume(nodes.and(byZoneLabels(context))));
    }

    /** Older volumes name their zones in labels, which bind only nodes that have such labels. */
    private static NodeSelector byZoneLabels(ParseContext context) {
      List<LabelRequirement> within = new ArrayList<>();
      List<LabelRequirement> unlabelled = new ArrayList<>();
      for (String level : LEVELS) {
        String standard = ZoneLabels.STANDARD + level;
        unlabelled.add(Selectors.absent(standard));
        for (String values :
            List.of(context.label(standard), context.label(ZoneLabels.LEGACY + level))) {
          if (!values.isEmpty()) {
            within.add(
                Selectors.requirement(
                    standard, Operator.IN, Splitter.on("__").splitToList(values)));
          }
        }
      }
      return within.isEmpty() ? NodeSelector.ANY : NodeSelector.anyOf(List.of(within, unlabelled));
    }
  }

  /**
   * A StorageClass.
   *
   * @param nodes those for which it can make a volume
   */
  public record Provisioning(boolean waitsForPod, boolean makesVolumes, NodeSelector nodes)
      implements ObjectInfo {
    static Provisioning read(StorageClass storageClass, ParseContext context) {
      List<List<LabelRequirement>> terms =
          storageClass.getAllowedTopologies().stream()
              .map(
                  term ->
                      term.getMatchLabelExpressions().stream()
                          .map(
                              each ->
                                  Selectors.requirement(
                                      each.getKey(), Operator.IN, each.getValues()))
                          .toList())
              .toList();
      return new Provisioning(
          "WaitForFirstConsumer".equals(storageClass.getVolumeBindingMode()),
          !"kubernetes.io/no-provisioner".equals(storageClass.getProvisioner()),
          terms.isEmpty() ? NodeSelector.ANY : ZoneLabels.OF_ANY_DRIVER.anyOf(terms));
    }
  }
}
