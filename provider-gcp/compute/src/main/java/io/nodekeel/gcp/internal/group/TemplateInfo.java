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
import io.nodekeel.gcp.internal.api.Templates;
import io.nodekeel.gcp.internal.template.Shapes;
import java.util.Optional;

/**
 * The relevant parts of a group's instance template, without its secrets. Templates never change.
 *
 * @param queues whether its VMs are of a kind that resize requests make
 * @param shapeProblem why there is no shape
 */
record TemplateInfo(
    String path,
    Optional<NodeShape> shape,
    String shapeProblem,
    CapacityType capacityType,
    String quotaPool,
    boolean queues,
    boolean ofGke,
    boolean fixedSize) {

  static TemplateInfo read(Templates api, GroupName name, InstanceGroupManager group)
      throws CloudException {
    String path = Groups.templateOf(group);
    InstanceTemplate template = api.get(path);
    InstanceProperties vm = template.getProperties();
    Optional<NodeShape> shape = Optional.empty();
    String problem = "";
    try {
      shape = Optional.of(Shapes.of(api, template, name.location(), Groups.zonesOf(name, group)));
    } catch (CloudException e) {
      if (e.error().kind() != INVALID) {
        throw e;
      }
      problem = e.error().message();
    }
    CapacityType capacityType = capacityTypeOf(vm);
    // Quotas are by region and by GPU model or machine series, and Spot has its own.
    String hardware =
        shape
            .map(node -> node.labels().get("cloud.google.com/gke-accelerator"))
            .orElse(Links.lastPart(vm.getMachineType()).split("-", 2)[0]);
    return new TemplateInfo(
        path,
        shape,
        problem,
        capacityType,
        String.join(
            "/", name.location().region(), hardware, Ascii.toLowerCase(capacityType.name())),
        queues(vm),
        vm.containsLabels("goog-gke-node")
            || Shapes.metadata(vm, "kube-labels")
                .orElse("")
                .contains("cloud.google.com/gke-nodepool="),
        vm.containsLabels(Templates.FIXED_SIZE_LABEL));
  }

  private static CapacityType capacityTypeOf(InstanceProperties vm) {
    Scheduling scheduling = vm.getScheduling();
    if (scheduling.getPreemptible() || scheduling.getProvisioningModel().equals("SPOT")) {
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
