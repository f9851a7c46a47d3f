package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The facts that tie a pod's volumes to nodes. Absent text is empty. */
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
      implements Facts {
    static Claim read(PersistentVolumeClaim claim, Reading reading) {
      var spec = claim.getSpec();
      return new Claim(
          nullToEmpty(spec.getVolumeName()),
          reading.text(
              reading
                  .annotations()
                  .getOrDefault(
                      "volume.beta.kubernetes.io/storage-class", spec.getStorageClassName())),
          reading.text(reading.annotation("volume.kubernetes.io/selected-node")),
          spec.getAccessModes().contains("ReadWriteOncePod"),
          claim.isMarkedForDeletion());
    }
  }

  /** A PersistentVolume, and the nodes that reach it. */
  public record Volume(NodeSelector nodes) implements Facts {
    private static final ImmutableList<String> LEVELS = ImmutableList.of("zone", "region");
    private static final ImmutableSet<String> DRIVERS_ZONES =
        ImmutableSet.of(
            "topology.gke.io/zone",
            "topology.ebs.csi.aws.com/zone",
            "topology.disk.csi.azure.com/zone");
    private static final String TOPOLOGY = "topology.kubernetes.io/";
    private static final String OLD_TOPOLOGY = "failure-domain.beta.kubernetes.io/";

    static Volume read(PersistentVolume volume, Reading reading) {
      NodeSelector nodes =
          Optional.ofNullable(volume.getSpec().getNodeAffinity())
              .map(affinity -> affinity.getRequired())
              .map(
                  required ->
                      Selectors.anyOf(
                          required.getNodeSelectorTerms().stream()
                              .flatMap(Volume::alsoForNewNodes)
                              .toList()))
              .orElse(NodeSelector.ANY);
      return reading.share(new Volume(nodes.and(byZoneLabels(reading))));
    }

    /**
     * A driver's own zone label is on no template, so a node that has no name yet goes by the
     * standard one.
     */
    private static Stream<NodeSelectorTerm> alsoForNewNodes(NodeSelectorTerm term) {
      Predicate<NodeSelectorRequirement> isDrivers = each -> DRIVERS_ZONES.contains(each.getKey());
      if (term.getMatchExpressions().stream().noneMatch(isDrivers)) {
        return Stream.of(term);
      }
      List<NodeSelectorRequirement> standard =
          term.getMatchExpressions().stream()
              .map(
                  each ->
                      isDrivers.test(each) ? each.edit().withKey(NodeLabels.ZONE).build() : each)
              .toList();
      return Stream.of(
          term,
          term.edit()
              .withMatchExpressions(standard)
              .addNewMatchExpression()
              .withKey(NodeLabels.NAME)
              .withOperator("DoesNotExist")
              .endMatchExpression()
              .build());
    }

    /** Older volumes name their zones in labels, which bind only nodes that have such labels. */
    private static NodeSelector byZoneLabels(Reading reading) {
      List<LabelRequirement> within = new ArrayList<>();
      List<LabelRequirement> unlabelled = new ArrayList<>();
      for (String level : LEVELS) {
        unlabelled.add(Selectors.requirement(TOPOLOGY + level, Operator.DOES_NOT_EXIST, List.of()));
        for (String values :
            List.of(reading.label(TOPOLOGY + level), reading.label(OLD_TOPOLOGY + level))) {
          if (!values.isEmpty()) {
            within.add(
                Selectors.requirement(
                    TOPOLOGY + level, Operator.IN, Splitter.on("__").splitToList(values)));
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
      implements Facts {
    static Provisioning read(StorageClass storageClass, Reading reading) {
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
          terms.isEmpty() ? NodeSelector.ANY : NodeSelector.anyOf(terms));
    }
  }
}
