package io.nodekeel.gcp.machinepool.internal.cloud;

import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.common.collect.Lists;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** One pool's managed instance group. Every change is harmless if it is made twice. */
public final class PoolGroup {

  private final Groups api;
  private final PoolOwnership claim;
  private final GroupName name;
  private final Leadership leadership;
  private final BiConsumer<String, String> events;

  /** {@code events} gets the reason and the message of each change that was made. */
  public PoolGroup(
      Groups api, PoolOwnership claim, Leadership leadership, BiConsumer<String, String> events) {
    this.api = api;
    this.claim = claim;
    this.leadership = leadership;
    this.events = events;
    name = claim.group();
  }

  /**
   * Begins a change. Each pass decides afresh, and a reused request ID would be ignored when a spec
   * changes back.
   */
  static String newIntent(Leadership leadership) {
    leadership.require();
    return UUID.randomUUID().toString();
  }

  static void rethrowUnlessGone(CloudException e) throws CloudException {
    if (e.error().kind() != NOT_FOUND) {
      throw e;
    }
  }

  /** Finds the pool's group, and never one of the same name that someone else has made. */
  public Optional<InstanceGroupManager> find() throws CloudException, BlockedException {
    Optional<InstanceGroupManager> group = findAny();
    if (group.isPresent() && !isOurs(group.get())) {
      throw new BlockedException(
          "GroupNotOwned", "group " + name + " exists, but was not made for this pool");
    }
    return group;
  }

  public InstanceGroupManager create(String template, int size, List<String> zones)
      throws CloudException {
    InstanceGroupManager.Builder group =
        InstanceGroupManager.newBuilder()
            .setName(name.name())
            .setDescription(claim.description())
            .setBaseInstanceName(CloudNames.of(claim.prefix(), 58))
            .setInstanceTemplate(template)
            .setTargetSize(size)
            // Pages could miss a VM while the group changes, and Cluster API would delete its node.
            .setListManagedInstancesResults("PAGELESS");
    group.getUpdatePolicyBuilder().setType("OPPORTUNISTIC");
    group.getInstanceLifecyclePolicyBuilder().setForceUpdateOnRepair("YES");
    if (!name.location().isZone()) {
      group.getUpdatePolicyBuilder().setInstanceRedistributionType("NONE");
      var policy = group.getDistributionPolicyBuilder().setTargetShape("BALANCED");
      zones.forEach(
          zone -> policy.addZonesBuilder().setZone(new Location(name.project(), zone).path()));
    }
    api.insert(name, group.build(), newIntent(leadership));
    events.accept("CreatedGroup", "created group " + name + " of size " + size);
    return api.get(name);
  }

  public void setTemplate(String template) throws CloudException {
    api.setTemplate(name, template, newIntent(leadership));
  }

  /**
   * Has Compute repair VMs from the current template. By default it uses a VM's first template,
   * whose join token has expired, so the VM would be billed and never become a node.
   */
  public void ensureUpdateOnRepair(InstanceGroupManager current) throws CloudException {
    if (!current.getInstanceLifecyclePolicy().getForceUpdateOnRepair().equals("YES")) {
      InstanceGroupManager.Builder patch = InstanceGroupManager.newBuilder();
      patch.getInstanceLifecyclePolicyBuilder().setForceUpdateOnRepair("YES");
      api.patch(name, patch.build(), newIntent(leadership));
      events.accept("UpdatedGroup", "set forceUpdateOnRepair on group " + name);
    }
  }

  public List<Member> members() throws CloudException {
    return api.members(name);
  }

  /** A repeat chooses the same names, so an operation that is still running cannot be doubled. */
  public void add(int count, List<Member> members, long generation) throws CloudException {
    Set<String> taken = members.stream().map(Member::name).collect(toSet());
    List<String> names =
        IntStream.iterate(0, i -> i + 1)
            .mapToObj(
                i ->
                    claim.prefix()
                        + CloudNames.hash(claim.owner() + "/" + generation + "/" + i, 10))
            .filter(candidate -> !taken.contains(candidate))
            .limit(count)
            .toList();
    api.createInstances(name, names, newIntent(leadership));
    events.accept("AddedInstances", "added " + String.join(", ", names));
  }

  public void remove(List<Member> members) throws CloudException {
    if (!members.isEmpty()) {
      api.deleteInstances(name, members, newIntent(leadership));
      events.accept(
          "DeletedInstances",
          "deleted " + String.join(", ", Lists.transform(members, Member::name)));
    }
  }

  public boolean exists() throws CloudException {
    return findAny().filter(this::isOurs).isPresent();
  }

  public void delete() throws CloudException {
    if (exists()) {
      try {
        api.delete(name, newIntent(leadership));
        events.accept("DeletedGroup", "deleted group " + name);
      } catch (CloudException e) {
        rethrowUnlessGone(e);
      }
    }
  }

  private boolean isOurs(InstanceGroupManager group) {
    return group.getDescription().equals(claim.description());
  }

  private Optional<InstanceGroupManager> findAny() throws CloudException {
    try {
      return Optional.of(api.get(name));
    } catch (CloudException e) {
      rethrowUnlessGone(e);
      return Optional.empty();
    }
  }
}
