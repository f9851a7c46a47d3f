package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.common.base.Ascii;
import java.util.function.Consumer;

/** A group to add, and its template. Not thread-safe. */
public final class GroupDefinition {
  final String location;
  final InstanceGroupManager.Builder group = InstanceGroupManager.newBuilder();
  final InstanceProperties.Builder template = InstanceProperties.newBuilder();

  private GroupDefinition(String name, String location, String machineType) {
    this.location = location;
    group
        .setName(name)
        .setBaseInstanceName(Ascii.truncate(name, 58, ""))
        .setTargetSize(0)
        .setListManagedInstancesResults("PAGINATED");
    template
        .setMachineType(machineType)
        .addDisksBuilder()
        .setBoot(true)
        .getInitializeParamsBuilder()
        .setDiskSizeGb(100);
    metadata("user-data", ComputeEmulator.USER_DATA);
  }

  /** An empty group in {@link ComputeEmulator#ZONE}. */
  public static GroupDefinition zonal(String name, String machineType) {
    return new GroupDefinition(name, "zones/" + ComputeEmulator.ZONE, machineType);
  }

  /**
   * An empty group over the zones of {@link ComputeEmulator#REGION}, which it does not rebalance.
   */
  public static GroupDefinition regional(String name, String machineType) {
    return new GroupDefinition(name, "regions/" + ComputeEmulator.REGION, machineType)
        .editGroup(group -> group.getUpdatePolicyBuilder().setInstanceRedistributionType("NONE"));
  }

  public GroupDefinition size(int size) {
    return editGroup(edited -> edited.setTargetSize(size));
  }

  public GroupDefinition spot() {
    return editTemplate(edited -> edited.getSchedulingBuilder().setProvisioningModel("SPOT"));
  }

  /** Makes it a group that takes resize requests. */
  public GroupDefinition flexStart() {
    group.getInstanceLifecyclePolicyBuilder().setDefaultActionOnFailure("DO_NOTHING");
    template
        .getSchedulingBuilder()
        .setProvisioningModel("FLEX_START")
        .setOnHostMaintenance("TERMINATE")
        .setInstanceTerminationAction("DELETE")
        .getMaxRunDurationBuilder()
        .setSeconds(604_800);
    return this;
  }

  /** Keeps a regional group's VMs in one zone, as its resize requests need. */
  public GroupDefinition singleZone() {
    return editGroup(
        edited -> edited.getDistributionPolicyBuilder().setTargetShape("ANY_SINGLE_ZONE"));
  }

  /** Makes it a flex-start group in bulk mode. */
  public GroupDefinition bulk() {
    return flexStart().editGroup(edited -> edited.getTargetSizePolicyBuilder().setMode("BULK"));
  }

  /** Its VMs use this reservation and nothing else. */
  public GroupDefinition reservation(String name) {
    template
        .getReservationAffinityBuilder()
        .setConsumeReservationType("SPECIFIC_RESERVATION")
        .setKey("compute.googleapis.com/reservation-name")
        .addValues(name);
    return this;
  }

  /** Makes it a group of a node pool of {@link ComputeEmulator#GKE_CLUSTER}. */
  public GroupDefinition gke(String nodePool) {
    template.putLabels("goog-gke-node", "");
    return metadata("cluster-name", ComputeEmulator.GKE_CLUSTER)
        .metadata("cluster-location", ComputeEmulator.REGION)
        .metadata("kube-labels", "cloud.google.com/gke-nodepool=" + nodePool + ",team=ml");
  }

  public GroupDefinition metadata(String key, String value) {
    return editTemplate(
        edited -> edited.getMetadataBuilder().addItemsBuilder().setKey(key).setValue(value));
  }

  public GroupDefinition editGroup(Consumer<InstanceGroupManager.Builder> edit) {
    edit.accept(group);
    return this;
  }

  public GroupDefinition editTemplate(Consumer<InstanceProperties.Builder> edit) {
    edit.accept(template);
    return this;
  }
}
