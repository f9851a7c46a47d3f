package io.nodekeel.gcp.internal.api;

import com.google.api.client.http.GenericUrl;
import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceGroupManagerVersion;
import com.google.cloud.compute.v1.Operation;
import com.google.cloud.compute.v1.PerInstanceConfig;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.nodekeel.api.provider.CloudException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Managed instance groups, zonal or regional. A change takes an <em>intent</em>: a text that is the
 * same on each repeat of it, and on no other change.
 */
public final class Groups {
  /** The most instances that one call may name. */
  private static final int BATCH = 1000;

  private final GroupCalls zonal;
  private final GroupCalls regional;
  private final Rest rest;
  private final Operations operations;

  Groups(Transport transport, Rest rest, Operations operations) {
    this.rest = rest;
    zonal = new ZonalCalls(transport);
    regional = new RegionalCalls(transport);
    this.operations = operations;
  }

  /** The path of the template for new VMs. During a canary, that of the version without a size. */
  public static String templateOf(InstanceGroupManager group) {
    return Links.path(
        group.getVersionsList().stream()
            .filter(
                version ->
                    !version.getTargetSize().hasFixed() && !version.getTargetSize().hasPercent())
            .map(InstanceGroupManagerVersion::getInstanceTemplate)
            .findFirst()
            .orElse(group.getInstanceTemplate()));
  }

  /** The paths of all templates that the group makes VMs from: two during a canary. */
  public static Set<String> templatesOf(InstanceGroupManager group) {
    Set<String> paths = new HashSet<>(Set.of(templateOf(group)));
    group
        .getVersionsList()
        .forEach(version -> paths.add(Links.path(version.getInstanceTemplate())));
    return paths;
  }

  /** Whether all its VMs are made in the same zone. */
  public static boolean keepsToOneZone(GroupName name, InstanceGroupManager group) {
    return name.location().isZone()
        || group.getDistributionPolicy().getTargetShape().equals("ANY_SINGLE_ZONE");
  }

  /** The zones in which the group makes VMs, sorted. */
  public static List<String> zonesOf(GroupName name, InstanceGroupManager group) {
    return name.location().isZone()
        ? List.of(name.location().name())
        : group.getDistributionPolicy().getZonesList().stream()
            .map(zone -> Links.lastPart(zone.getZone()))
            .sorted()
            .toList();
  }

  public ImmutableList<InstanceGroupManager> list(Location location) throws CloudException {
    return (location.isZone() ? zonal : regional).list(location);
  }

  public InstanceGroupManager get(GroupName group) throws CloudException {
    return calls(group).get(group);
  }

  /** Read by plain REST: Google's client lacks the fields for standby VMs and deadlines. */
  public ImmutableList<Member> members(GroupName group) throws CloudException {
    // A member may be on two pages if the group changes between them.
    Map<String, Member> members = new LinkedHashMap<>();
    GenericUrl url = rest.compute(group.path() + "/listManagedInstances");
    for (Json listed :
        rest.list("list the instances of " + group, "POST", url, "managedInstances")) {
      Member member = Member.of(group, listed);
      members.put(member.link(), member);
    }
    return ImmutableList.copyOf(members.values());
  }

  public void insert(GroupName group, InstanceGroupManager resource, String intent)
      throws CloudException {
    operations.run(intent, id -> calls(group).insert(group, resource, id));
  }

  public void delete(GroupName group, String intent) throws CloudException {
    operations.run(intent, id -> calls(group).delete(group, id));
  }

  /** Sets the given fields, and leaves the others. */
  public void patch(GroupName group, InstanceGroupManager fields, String intent)
      throws CloudException {
    operations.run(intent, id -> calls(group).patch(group, fields, id));
  }

  public void setTemplate(GroupName group, String template, String intent) throws CloudException {
    operations.run(intent, id -> calls(group).setTemplate(group, template, id));
  }

  public void createInstances(GroupName group, List<String> names, String intent)
      throws CloudException {
    createInstances(group, names, intent, operation -> {});
  }

  /** Shows {@code observer} each state of each operation. */
  public void createInstances(
      GroupName group, List<String> names, String intent, Consumer<Operation> observer)
      throws CloudException {
    for (List<String> batch : Lists.partition(names, BATCH)) {
      List<PerInstanceConfig> configs =
          batch.stream().map(name -> PerInstanceConfig.newBuilder().setName(name).build()).toList();
      operations.run(
          intent + batch, id -> calls(group).createInstances(group, configs, id), observer);
    }
  }

  /** The operations that may yet add instances to the group. */
  public List<Operation> unfinishedGrowth(GroupName group) throws CloudException {
    return operations.runningOn(group).stream()
        .filter(operation -> operation.getOperationType().endsWith("createInstances"))
        .toList();
  }

  /** Polls an operation once. */
  public boolean isOver(Operation operation) {
    return operations.isOver(operation);
  }

  /** Lowers the target size by as many as were still members. */
  public void deleteInstances(GroupName group, List<Member> members, String intent)
      throws CloudException {
    for (List<String> batch : batchesOf(members)) {
      operations.run(intent + batch, id -> calls(group).deleteInstances(group, batch, id));
    }
  }

  /** The same, but a repeat resumes the first attempt even if it names other members. */
  public void withdrawInstances(GroupName group, List<Member> members, String intent)
      throws CloudException {
    List<List<String>> batches = batchesOf(members);
    for (int i = 0; i < batches.size(); i++) {
      List<String> batch = batches.get(i);
      operations.run(
          intent + "/withdrawal/" + i, id -> calls(group).deleteInstances(group, batch, id));
    }
  }

  /** One call cannot mix links and bare names. */
  private static List<List<String>> batchesOf(List<Member> members) {
    Map<Boolean, List<String>> byForm =
        members.stream()
            .map(Member::link)
            .sorted()
            .collect(Collectors.partitioningBy(link -> link.contains("/")));
    return byForm.values().stream()
        .flatMap(links -> Lists.partition(links, BATCH).stream())
        .toList();
  }

  private GroupCalls calls(GroupName group) {
    return group.location().isZone() ? zonal : regional;
  }
}
