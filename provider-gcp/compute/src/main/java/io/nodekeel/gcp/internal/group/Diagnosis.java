package io.nodekeel.gcp.internal.group;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.Finding.Level.WARNING;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.common.collect.Lists;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.Gke;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.ProviderId;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import io.nodekeel.gcp.internal.capacity.CapacityHints;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * One run of the checks for {@code doctor}. A permission to read is checked by reading, which also
 * sees grants on single resources. Compute has no permission test for managed groups or operations,
 * so those are put to Resource Manager's, for the project.
 */
final class Diagnosis {
  private final Services services;
  private final ComputeApi api;
  private final Settings settings;
  private final Findings findings = new Findings();
  private final Set<Location> listedZones = new HashSet<>();

  Diagnosis(Services services, Settings settings) {
    this.services = services;
    this.settings = settings;
    api = services.api();
  }

  List<Finding> of(List<Location> locations) {
    Set<Permission> untried = EnumSet.of(Permission.UPDATE_GROUP);
    for (Location location : locations) {
      Optional<List<InstanceGroupManager>> groups =
          findings.attempt(
              Permission.LIST_GROUPS, "in " + location.name(), () -> api.groups().list(location));
      for (InstanceGroupManager group : groups.orElse(List.of())) {
        GroupName name = new GroupName(location, group.getName());
        Optional<GroupSettings> own = GroupSettings.of(name, settings);
        if (own.isPresent()) {
          untried.add(
              location.isZone() ? Permission.GET_ZONE_OPERATION : Permission.GET_REGION_OPERATION);
          checkGroup(name, group, own.get());
        }
      }
    }
    test(locations.get(0).project(), untried);
    return findings.toList();
  }

  private void test(String project, Set<Permission> permissions) {
    Set<String> ids =
        permissions.stream().map(permission -> permission.id).collect(toImmutableSet());
    try {
      List<String> granted = api.granted(services.endpoints().resourceManager(), project, ids);
      for (Permission permission : permissions) {
        if (granted.contains(permission.id)) {
          findings.allow(permission);
        } else {
          findings.deny(permission, "on " + project, "grant a role that has it");
        }
      }
    } catch (CloudException e) {
      findings.add(
          WARNING,
          String.join(", ", ids),
          "not checked; enable the Cloud Resource Manager API, or set resource-manager-endpoint ("
              + e.error().message()
              + ")");
    }
  }

  private void checkGroup(GroupName name, InstanceGroupManager group, GroupSettings own) {
    String id = GcpGroup.idOf(name);
    String on = "on " + id;
    if (!group.getStatus().getAutoscaler().isEmpty()) {
      findings.add(
          WARNING,
          "another autoscaler " + on,
          "delete the Compute Engine autoscaler "
              + Links.lastPart(group.getStatus().getAutoscaler())
              + "; until then the group is not scaled");
    }
    findings.attempt(Permission.GET_GROUP, on, () -> api.groups().get(name));
    findings.attempt(
        name.location().isZone()
            ? Permission.LIST_ZONE_OPERATIONS
            : Permission.LIST_REGION_OPERATIONS,
        "in " + name.location().name(),
        () -> api.groups().unfinishedGrowth(name));
    for (String zone : Groups.zonesOf(name, group)) {
      // "Not found" shows that the account may ask.
      ProviderId vm = new ProviderId(name.project(), zone, group.getBaseInstanceName() + "-none");
      findings.attempt(Permission.GET_VM, on, () -> api.exists(vm));
      Location place = new Location(name.project(), zone);
      if (listedZones.add(place)) {
        findings.attempt(Permission.LIST_VMS, "in " + zone, () -> api.vmStatuses(place));
      }
    }
    Optional<TemplateInfo> template =
        findings
            .attempt(
                Permission.GET_TEMPLATE, on, () -> api.templates().get(Groups.templateOf(group)))
            .flatMap(
                any ->
                    findings.attempt(
                        Permission.GET_MACHINE_TYPE,
                        on,
                        () -> TemplateInfo.read(api.templates(), name, group)));
    if (template.isPresent()) {
      template.get().gkePool().ifPresent(pool -> checkGke(pool.cluster()));
      Optional<VmSpec> vm = template.get().vmOf(group);
      vm.ifPresent(known -> checkHints(CapacityHints.Query.of(name, group, known, own.maxSize())));
      if (own.pricePerHour().isEmpty() && services.prices().isPresent()) {
        checkPrice(name, own, vm);
      }
    }
  }

  private void checkGke(Gke.Cluster cluster) {
    String subject = "GKE's autoscaler in " + cluster.name();
    Optional<Gke.Autoscaling> autoscaling =
        findings.attempt(
            Permission.GET_CLUSTER,
            "for " + cluster.name(),
            () -> api.gke(services.endpoints().gke()).autoscalingOf(cluster));
    if (autoscaling.isEmpty()) {
      return;
    }
    List<String> on =
        new ArrayList<>(Lists.transform(autoscaling.get().pools(), pool -> "node pool " + pool));
    if (autoscaling.get().createsPools()) {
      on.add("node auto-provisioning");
    }
    if (on.isEmpty()) {
      findings.add(Finding.Level.OK, subject, "off");
    } else {
      findings.add(
          WARNING,
          subject,
          "it is on for "
              + String.join(", ", on)
              + ", and buys nodes for the same pending pods; turn it off, or keep the two apart with taints");
    }
  }

  private void checkHints(CapacityHints.Query query) {
    for (Location zone : CapacityHints.reservationZones(query)) {
      findings.attempt(
          Permission.LIST_RESERVATIONS,
          "on " + zone.project(),
          () -> api.allowances().reservations(zone));
    }
    if (!CapacityHints.namesItsReservations(query.vm())) {
      Location region = query.location().wholeRegion();
      String in = "in " + region.name();
      findings.attempt(Permission.GET_REGION, in, () -> api.allowances().quotas(region));
      attemptAdvice(
          Permission.ADVICE,
          in,
          () ->
              api.advice()
                  .obtainability(
                      region, query.zones(), query.inOneZone(), query.vm().forAdvice(), 1));
    }
  }

  private void checkPrice(GroupName name, GroupSettings own, Optional<VmSpec> vm) {
    if (vm.isPresent() && vm.get().model() == ProvisioningModel.SPOT) {
      attemptAdvice(
          Permission.SPOT_HISTORY,
          "in " + name.location().region(),
          () ->
              api.advice()
                  .spotPrice(name.location(), vm.get().forAdvice(), services.clock().instant()));
    }
    String subject = "the billing catalogue";
    try {
      api.billing(services.endpoints().billing()).probe();
      findings.add(Finding.Level.OK, subject, "readable");
    } catch (CloudException e) {
      findings.add(
          WARNING,
          subject,
          "there are no list prices; enable the Cloud Billing API, or set billing-endpoint ("
              + e.error().message()
              + ")");
    }
    if (own.priceOf(name, vm, services.prices()).isEmpty()) {
      findings.add(
          WARNING,
          "the price of " + GcpGroup.idOf(name),
          "none was found, so the group is costed by its size; set its price-per-hour");
    }
  }

  /** Compute has no advice for some kinds of VM, which it says only to an account that may ask. */
  private void attemptAdvice(
      Permission permission, String scope, Findings.Read<OptionalDouble> read) {
    findings.attempt(
        permission,
        scope,
        () -> {
          try {
            return read.make();
          } catch (CloudException e) {
            if (e.error().kind() != INVALID) {
              throw e;
            }
            return OptionalDouble.empty();
          }
        });
  }
}
