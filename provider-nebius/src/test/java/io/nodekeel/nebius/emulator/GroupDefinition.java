package io.nodekeel.nebius.emulator;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.nebius.internal.wire.mk8s.DiskSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NVLinkSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTaint;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import io.nodekeel.nebius.internal.wire.mk8s.PreemptibleSpec;
import io.nodekeel.nebius.internal.wire.mk8s.ReservationPolicy;
import io.nodekeel.nebius.internal.wire.mk8s.ResourcesSpec;
import java.util.HashMap;
import java.util.Map;

/** A node group to add. It starts at a fixed count of 0, with a boot disk of 128 GiB. */
public final class GroupDefinition {
  final String name;
  final Map<String, String> labels = new HashMap<>();
  final NodeGroupSpec.Builder spec = NodeGroupSpec.newBuilder().setFixedNodeCount(0);
  String cloudInit = NebiusEmulator.CLOUD_INIT;

  private GroupDefinition(String name) {
    this.name = name;
  }

  /** Such as {@code of("train", "gpu-h100-sxm", "8gpu-128vcpu-1600gb")}. */
  public static GroupDefinition of(String name, String platform, String preset) {
    GroupDefinition group = new GroupDefinition(name);
    group
        .template()
        .setResources(ResourcesSpec.newBuilder().setPlatform(platform).setPreset(preset))
        .setBootDisk(
            DiskSpec.newBuilder().setSizeGibibytes(128).setType(DiskSpec.DiskType.NETWORK_SSD))
        .addNetworkInterfacesBuilder()
        .setSubnetId("vpcsubnet-e00emulated");
    return group;
  }

  /** Its nodes are ready from the start. */
  public GroupDefinition fixedCount(int count) {
    spec.setFixedNodeCount(count);
    return this;
  }

  /** It starts with {@code min} ready nodes. */
  public GroupDefinition autoscaling(int min, int max) {
    spec.setAutoscaling(
        NodeGroupAutoscalingSpec.newBuilder().setMinNodeCount(min).setMaxNodeCount(max));
    return this;
  }

  /** A label of the group itself. */
  public GroupDefinition label(String key, String value) {
    labels.put(key, value);
    return this;
  }

  public GroupDefinition nodeLabel(String key, String value) {
    template().getMetadataBuilder().putLabels(key, value);
    return this;
  }

  public GroupDefinition taint(Taint taint) {
    template()
        .addTaintsBuilder()
        .setKey(taint.key())
        .setValue(taint.value())
        .setEffect(NodeTaint.Effect.valueOf(taint.effect().name()));
    return this;
  }

  public GroupDefinition gpuCluster(String id) {
    template().getGpuClusterBuilder().setId(id);
    return this;
  }

  public GroupDefinition drivers(String preset) {
    template().getGpuSettingsBuilder().setDriversPreset(preset);
    return this;
  }

  /** Its GPUs are offered through Dynamic Resource Allocation, and not by the device plug-in. */
  public GroupDefinition dra() {
    template().getGpuSettingsBuilder().setDra(true);
    return this;
  }

  /** Such as {@code bootDisk(256, "NETWORK_SSD")}. */
  public GroupDefinition bootDisk(int gib, String type) {
    template().getBootDiskBuilder().setSizeGibibytes(gib).setType(DiskSpec.DiskType.valueOf(type));
    return this;
  }

  public GroupDefinition maxPods(int pods) {
    template().setMaxPods(pods);
    return this;
  }

  public GroupDefinition preemptible() {
    template().setPreemptible(PreemptibleSpec.getDefaultInstance());
    return this;
  }

  /** Preemptible, under a {@linkplain NebiusEmulator#setPricingPolicy cap on the price}. */
  public GroupDefinition pricingPolicy(String id) {
    template().getSpotPricingPolicyBuilder().setId(id);
    return preemptible();
  }

  /** Its instances never come from reserved blocks. */
  public GroupDefinition onDemandOnly() {
    template().getReservationPolicyBuilder().setPolicy(ReservationPolicy.Policy.FORBID);
    return this;
  }

  /** Its instances come from reserved blocks or not at all. */
  public GroupDefinition reserved() {
    template().getReservationPolicyBuilder().setPolicy(ReservationPolicy.Policy.STRICT);
    return this;
  }

  public GroupDefinition nvlink() {
    template().setNvlink(NVLinkSpec.getDefaultInstance());
    return this;
  }

  public GroupDefinition cloudInit(String text) {
    cloudInit = text;
    return this;
  }

  private NodeTemplate.Builder template() {
    return spec.getTemplateBuilder();
  }
}
