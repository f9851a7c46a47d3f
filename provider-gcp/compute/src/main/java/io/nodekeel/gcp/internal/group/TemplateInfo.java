package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.Scheduling;
import com.google.common.base.Ascii;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import io.nodekeel.gcp.internal.api.Templates;
import io.nodekeel.gcp.internal.template.GkePool;
import io.nodekeel.gcp.internal.template.Machine;
import io.nodekeel.gcp.internal.template.Shapes;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.util.List;
import java.util.Optional;

/**
 * The relevant parts of a group's instance template, without its secrets. Templates never change.
 *
 * @param vm empty if the machine type is unknown
 * @param shapeProblem why there is no shape
 * @param poolRevision see {@link Drift#poolRevision}
 * @param queues whether its VMs are of a kind that resize requests make
 * @param gkePool empty if it is not GKE's, or does not say which pool it belongs to
 */
record TemplateInfo(
    String path,
    Optional<VmSpec> vm,
    Optional<NodeShape> shape,
    String shapeProblem,
    Optional<String> poolRevision,
    CapacityType capacityType,
    String quotaPool,
    boolean queues,
    boolean ofGke,
    Optional<GkePool> gkePool,
    boolean fixedSize) {

  static TemplateInfo read(Templates api, GroupName name, InstanceGroupManager group)
      throws CloudException {
    String path = Groups.templateOf(group);
    InstanceTemplate template = api.get(path);
    InstanceProperties properties = template.getProperties();
    String type = Links.lastPart(properties.getMachineType());
    List<String> zones = Groups.zonesOf(name, group);
    String region = name.location().region();
    Optional<VmSpec> vm = Optional.empty();
    Optional<NodeShape> shape = Optional.empty();
    String problem = "";
    try {
      Machine machine = Machine.lookUp(api, name.project(), zones, type);
      vm = Optional.of(VmSpec.of(properties, machine));
      shape = Optional.of(Shapes.of(template, machine, region, zones));
    } catch (CloudException e) {
      if (e.error().kind() != INVALID) {
        throw e;
      }
      problem = e.error().message();
    }
    CapacityType capacityType = capacityTypeOf(properties);
    // Quotas are by region and by GPU model or machine series, and Spot has its own.
    String hardware =
        vm.flatMap(known -> known.gpus().stream().findFirst())
            .map(Machine.Gpus::type)
            .orElse(type.split("-", 2)[0]);
    return new TemplateInfo(
        path,
        vm,
        shape,
        problem,
        Drift.poolRevision(properties),
        capacityType,
        String.join("/", region, hardware, Ascii.toLowerCase(capacityType.name())),
        queues(properties),
        GkePool.makes(properties),
        GkePool.of(name.project(), properties),
        properties.containsLabels(Templates.FIXED_SIZE_LABEL));
  }

  /** Empty with instance flexibility too, where Compute chooses the machine type. */
  Optional<VmSpec> vmOf(InstanceGroupManager group) {
    return vm.filter(any -> group.getInstanceFlexibilityPolicy().getInstanceSelectionsCount() == 0);
  }

  private static CapacityType capacityTypeOf(InstanceProperties vm) {
    if (ProvisioningModel.of(vm.getScheduling()) == ProvisioningModel.SPOT) {
      return CapacityType.SPOT;
    }
    return vm.getReservationAffinity().getConsumeReservationType().equals("SPECIFIC_RESERVATION")
        ? CapacityType.RESERVED
        : CapacityType.ON_DEMAND;
  }

  private static boolean queues(InstanceProperties vm) {
    Scheduling scheduling = vm.getScheduling();
    boolean flexStart =
        scheduling.getProvisioningModel().equals("FLEX_START") && scheduling.hasMaxRunDuration();
    return (flexStart || scheduling.getProvisioningModel().equals("RESERVATION_BOUND"))
        && scheduling.getInstanceTerminationAction().equals("DELETE")
        && scheduling.getOnHostMaintenance().equals("TERMINATE")
        && vm.getResourcePoliciesCount() == 0;
  }
}
