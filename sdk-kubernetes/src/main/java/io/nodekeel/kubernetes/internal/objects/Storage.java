package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.constraints.InTreeVolumes;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.constraints.ZoneLabels;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The summaries of the objects that tie a pod's volumes to nodes, and limit them there. Absent text
 * is empty.
 */
public final class Storage {
  private Storage() {}

  /**
   * A PersistentVolumeClaim.
   *
   * @param selectedNode the node for which its volume is being made
   * @param exclusive whether only one pod may use it
   * @param multiNode whether pods on several nodes may use it
   */
  public record Claim(
      String volume,
      String storageClass,
      String selectedNode,
      boolean exclusive,
      boolean multiNode,
      boolean deleted)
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
          spec.getAccessModes().stream().anyMatch(mode -> mode.endsWith("Many")),
          claim.isMarkedForDeletion());
    }
  }

  /**
   * A PersistentVolume.
   *
   * @param nodes those that reach it
   * @param driver the CSI driver that attaches it, which knows it by {@code handle}
   * @param inTree whether it is a cloud's disk in the form from before CSI
   */
  public record Volume(NodeSelector nodes, String driver, String handle, boolean inTree)
      implements ObjectInfo {
    private static final ImmutableList<String> LEVELS = ImmutableList.of("zone", "region");

    static Volume read(PersistentVolume volume, ParseContext context) {
      NodeSelector nodes =
          Optional.ofNullable(volume.getSpec().getNodeAffinity())
              .map(affinity -> affinity.getRequired())
              .map(
                  required ->
                      Selectors.anyOf(required.getNodeSelectorTerms(), ZoneLabels.OF_ANY_DRIVER))
              .orElse(NodeSelector.ANY);
      NodeSelector all = context.share(nodes.and(byZoneLabels(context)));
      var csi = volume.getSpec().getCsi();
      return csi != null
          ? new Volume(
              all, context.text(csi.getDriver()), nullToEmpty(csi.getVolumeHandle()), false)
          : InTreeVolumes.of(volume.getSpec())
              .map(disk -> new Volume(all, disk.driver(), disk.sharedId(), true))
              .orElseGet(() -> new Volume(all, "", "", false));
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
  public record Provisioning(
      boolean waitsForPod, boolean makesVolumes, String driver, NodeSelector nodes)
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
          InTreeVolumes.driverOf(nullToEmpty(storageClass.getProvisioner())),
          terms.isEmpty() ? NodeSelector.ANY : ZoneLabels.OF_ANY_DRIVER.anyOf(terms));
    }
  }

  /** A CSINode, which is named after its node: how many volumes each driver can attach there. */
  public record Limits(ImmutableSortedMap<String, Integer> byDriver) implements ObjectInfo {
    static @Nullable Limits read(Fields csiNode, ParseContext context) {
      Map<String, Integer> limits = new HashMap<>();
      for (Fields driver : csiNode.get("spec").get("drivers").items()) {
        driver
            .get("allocatable")
            .get("count")
            .optionalInteger(0)
            .ifPresent(count -> limits.put(driver.get("name").requiredText(), count));
      }
      return limits.isEmpty() ? null : context.share(new Limits(ImmutableSortedMap.copyOf(limits)));
    }

    @Override
    public List<String> indexKeys() {
      return byDriver.keySet().asList();
    }
  }

  /** A VolumeAttachment. It takes its place on the node until it is gone, even without a pod. */
  public record Attachment(String node, String driver, String volume) implements ObjectInfo {
    static @Nullable Attachment read(Fields attachment, ParseContext context) {
      Fields spec = attachment.get("spec");
      String volume = spec.get("source").get("persistentVolumeName").text();
      return volume.isEmpty()
          ? null
          : new Attachment(
              context.text(spec.get("nodeName").requiredText()),
              context.text(spec.get("attacher").text()),
              volume);
    }

    @Override
    public List<String> indexKeys() {
      return List.of(node);
    }
  }
}
