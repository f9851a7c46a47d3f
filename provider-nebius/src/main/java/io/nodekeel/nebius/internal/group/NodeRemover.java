package io.nodekeel.nebius.internal.group;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.nebius.internal.group.Removal.Victim;
import io.nodekeel.nebius.internal.rpc.Host;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.wire.common.Operation;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes chosen nodes out of a group, which Nebius has no call for. It stores its intent, deletes
 * the instances through Compute, lowers the count when {@link TargetSizePolicy} allows, and checks
 * that the other nodes survived. Each step is worked out from the stored intent and new reads, so
 * any process can take the next.
 */
final class NodeRemover {
  private static final Logger LOG = LoggerFactory.getLogger(NodeRemover.class);

  /** How long a victim whose deletion was never sent waits for the engine to repeat its request. */
  private static final Duration DELETION_WINDOW = Duration.ofMinutes(10);

  /** A disruption budget can stall the service's own drain without end. */
  private static final Duration LONGEST_WATCH = Duration.ofHours(1);

  /** An instance of this age that has not joined is no longer waited for. */
  private static final Duration JOIN_TIME = Duration.ofMinutes(10);

  /** How long a lowering waits for protected pods to leave a strict group before it is given up. */
  private static final Duration LONGEST_HOLD = Duration.ofMinutes(3);

  private final String groupId;
  private final NebiusApi api;
  private final ClusterCache cache;
  private final GroupEditor editor;
  private final RemovalStore store;
  private final Clock clock;

  NodeRemover(String groupId, Services services, GroupEditor editor) {
    this.groupId = groupId;
    this.editor = editor;
    api = services.api();
    cache = services.cache();
    clock = services.context().clock();
    store = new RemovalStore(services.context().stateStore(), groupId);
  }

  Optional<Removal> underWay() throws CloudException {
    return store.read();
  }

  /** Why nothing may be taken from the group now. */
  Optional<String> hindrance(GroupResource group, Collection<Vm> vms, Optional<Removal> removal) {
    Optional<String> alarm = group.label(GroupResource.ALARM_LABEL);
    if (alarm.isPresent()) {
      return Optional.of(
          "it lost %s, which Nodekeel did not choose; to go on, remove the group's label %s"
              .formatted(alarm.get().replaceFirst("^v1-", ""), GroupResource.ALARM_LABEL));
    } else if (removal.isPresent()) {
      return Optional.of("an earlier removal is under way");
    } else if (hasJoiningNodes(group, vms)) {
      return Optional.of("new nodes are joining it");
    } else if (liveMembers(vms).stream().anyMatch(vm -> vm.state() == Instance.State.REPAIRING)) {
      // Such an instance's node is not ready, so a lower count would remove it.
      return Optional.of("one of its instances is in maintenance");
    } else if (liveMembers(vms).stream().filter(vm -> vm.state() != Instance.State.STOPPED).count()
        > group.count()) {
      return Optional.of("Nebius is removing nodes of its own choice");
    }
    return group.status().getOutdatedNodeCount() > 0
        ? Optional.of("Nebius is replacing its nodes")
        : Optional.empty();
  }

  /** The group's instances as they are now, and those of {@code alsoIds} that exist. */
  Map<String, Vm> currentInstances(Collection<String> alsoIds) throws CloudException {
    return currentInstances(cache.fresh(), alsoIds);
  }

  private Map<String, Vm> currentInstances(
      ClusterCache.Snapshot snapshot, Collection<String> alsoIds) throws CloudException {
    Set<String> ids = new LinkedHashSet<>(alsoIds);
    snapshot.vmsByGroup().get(groupId).forEach(vm -> ids.add(vm.id()));
    return cache.lookUp(ids);
  }

  void withdraw(GroupResource group, Map<String, Vm> currentInstances, Resize request)
      throws CloudException {
    Optional<Removal> earlier = store.read().filter(other -> !other.key().equals(request.key()));
    Optional<String> hindrance = hindrance(group, currentInstances.values(), earlier);
    if (hindrance.isPresent()) {
      throw new CloudException(
          CloudError.Kind.CONFLICT, group + " cannot shrink: " + hindrance.get());
    }
    List<Vm> members = liveMembers(currentInstances.values());
    int existing = Math.max(members.size(), group.readyNodes());
    if (request.to() < existing) {
      throw new CloudException(
          CloudError.Kind.CONFLICT, group + " has " + existing + " instances already");
    }
    store.write(Removal.of(request.key(), clock.instant(), group, members, Set.of()));
    try {
      editor.resize(group, request.to(), request.key());
    } catch (CloudException e) {
      if (e.error().kind() != CloudError.Kind.TRANSIENT) {
        store.clear();
      }
      throw e;
    }
  }

  /** Returns the refusals, by instance id. */
  Map<String, CloudError> delete(
      GroupResource group,
      Map<String, Vm> currentInstances,
      Collection<String> ids,
      int minSize,
      String key)
      throws CloudException {
    Optional<Removal> earlier = store.read();
    Optional<String> hindrance = hindrance(group, currentInstances.values(), earlier);
    List<Vm> members = liveMembers(currentInstances.values());
    Map<String, CloudError> refused = new LinkedHashMap<>();
    Set<String> chosen = new LinkedHashSet<>();
    for (String id : ids) {
      Vm vm = currentInstances.get(id);
      if (vm != null && !vm.groupId().equals(groupId)) {
        refused.put(id, new CloudError(CloudError.Kind.INVALID, id + " is not in " + group));
      } else if (vm == null
          || !vm.isLive()
          || earlier.filter(one -> one.victimIds().contains(id)).isPresent()) {
        LOG.debug("{} is gone or going already", id);
      } else if (hindrance.isPresent()) {
        String cause = hindrance.get();
        refused.put(
            id, new CloudError(CloudError.Kind.CONFLICT, group + " cannot shrink: " + cause));
      } else if (group.count() - chosen.size() <= minSize) {
        refused.put(
            id,
            new CloudError(CloudError.Kind.INVALID, group + " is at its minimum of " + minSize));
      } else {
        chosen.add(id);
      }
    }
    Optional<Removal> removal =
        chosen.isEmpty()
            ? earlier
            : Optional.of(Removal.of(key, clock.instant(), group, members, chosen));
    if (removal.isPresent() && !removal.get().lowered()) {
      store.write(removal.get());
      refused.putAll(
          Maps.filterKeys(deleteVictims(removal.get(), currentInstances, ids), ids::contains));
      advanceQuietly();
    }
    return refused;
  }

  /** Takes every step that is due, short of lowering the count unless {@code mayLower}. */
  void advance(boolean mayLower) throws CloudException {
    Optional<Removal> stored = store.read();
    if (stored.isPresent() && !stored.get().lowered()) {
      deleteVictims(stored.get(), cache.lookUp(stored.get().victimIds()), Set.of());
      stored = store.read();
      if (stored.isPresent()) {
        lower(stored.get(), mayLower);
        stored = store.read();
      }
    }
    if (stored.isPresent() && stored.get().lowered()) {
      checkSurvivors(stored.get());
    }
  }

  /** The deletions are accepted by now, so a later step that fails is left for the next advance. */
  private void advanceQuietly() {
    try {
      advance(/* mayLower= */ true);
    } catch (CloudException e) {
      LOG.info("The removal from {} goes on later: {}", groupId, e.error());
    }
  }

  /**
   * Follows each victim's deletion, and lets go of those for which it fails.
   *
   * @param asked the instances that the engine has just looked at. No other deletion is begun,
   *     since its node may be in use again
   */
  private Map<String, CloudError> deleteVictims(
      Removal removal, Map<String, Vm> vms, Collection<String> asked) throws CloudException {
    Map<String, CloudError> spared = new LinkedHashMap<>();
    List<Victim> victims = new ArrayList<>();
    for (Victim victim : removal.victims()) {
      try {
        victims.add(
            isLive(victim.id(), vms)
                ? pursue(victim, removal, asked.contains(victim.id()))
                : victim);
      } catch (CloudException e) {
        // The call may have failed after taking effect, or because an earlier attempt did.
        if (isLive(victim.id(), cache.lookUp(List.of(victim.id())))) {
          LOG.warn("{} stays in {}: {}", victim.id(), groupId, e.error());
          spared.put(victim.id(), e.error());
        } else {
          victims.add(victim);
        }
      }
    }
    if (victims.isEmpty()) {
      store.clear();
    } else {
      store.write(removal.withVictims(victims));
    }
    return spared;
  }

  private Victim pursue(Victim victim, Removal removal, boolean asked) throws CloudException {
    if (removal.isOlderThan(DELETION_WINDOW, clock.instant())) {
      throw new CloudException(CloudError.Kind.CONFLICT, "its deletion did not begin in time");
    }
    Operation operation;
    if (victim.operation().isEmpty() && !asked) {
      return victim;
    } else if (victim.operation().isEmpty()) {
      operation = api.deleteInstance(victim.id(), removal.key());
    } else {
      try {
        operation = api.operation(Host.COMPUTE, victim.operation());
      } catch (CloudException e) {
        if (e.error().kind().isRetryable()) {
          return victim;
        }
        throw e;
      }
    }
    NebiusApi.requireNotFailed(operation);
    return new Victim(victim.id(), victim.wasRunning(), operation.getId());
  }

  private void lower(Removal removal, boolean mayLower) throws CloudException {
    List<String> ids =
        ImmutableList.copyOf(Iterables.concat(removal.victimIds(), removal.survivors()));
    Map<String, Vm> vms = currentInstances(cache.current(), ids);
    if (removal.victimIds().stream().anyMatch(id -> isLive(id, vms))) {
      return;
    }
    // Read last, to leave a replacement the least time in which to become ready unseen.
    GroupResource group = editor.read();
    if (group.count() != removal.from() || group.autoscaling().isPresent()) {
      store.write(removal.asLowered());
      return;
    }
    // A node that disappears before the count is lowered was not removed by our change.
    Removal current =
        removal.withSurvivors(removal.survivors().stream().filter(id -> isLive(id, vms)).toList());
    List<Vm> others = liveMembers(vms.values());
    boolean victimsGone = removal.victimIds().stream().noneMatch(vms::containsKey);
    Optional<Integer> count =
        TargetSizePolicy.countFor(current, group, others, victimsGone, clock.instant());
    if (count.isEmpty() || (!mayLower && !removal.isOlderThan(LONGEST_HOLD, clock.instant()))) {
      return;
    }
    if (!mayLower) {
      LOG.warn(
          "Node group {} stays at {}: it is strict, and a protected pod now runs in it.",
          group,
          removal.from());
      store.clear();
      return;
    }
    if (count.get() > removal.to()) {
      LOG.warn(
          "Node group {} stays at {} and not {}: that many may be ready after the deletion of {}.",
          group,
          count.get(),
          removal.to(),
          removal.victimIds());
    }
    if (count.get() == removal.from()) {
      store.clear();
      return;
    }
    store.write(current);
    editor.resize(group, count.get(), GroupEditor.newKey());
    if (editor.read().count() != removal.from()) {
      store.write(current.asLowered());
    }
  }

  /** The group is read first: once it has shed its surplus, any loss shows in the look-up after. */
  private void checkSurvivors(Removal removal) throws CloudException {
    GroupResource group = editor.read();
    Map<String, Vm> vms = cache.lookUp(removal.survivors());
    List<String> lost = removal.survivors().stream().filter(id -> !isLive(id, vms)).toList();
    if (group.autoscaling().isPresent()) {
      store.clear();
    } else if (!lost.isEmpty()) {
      raiseAlarm(group, lost);
    } else if (removal.survivors().isEmpty()
        || editor.corrected(group).hasNoSurplusNodes()
        || removal.isOlderThan(LONGEST_WATCH, clock.instant())) {
      store.clear();
    }
  }

  /** Until the label is written, the stored removal keeps the group from shrinking. */
  private void raiseAlarm(GroupResource group, List<String> lost) {
    LOG.error(
        "ALARM: node group {} lost {}, which Nodekeel did not choose. It will not be shrunk again"
            + " until its label {} is removed.",
        group,
        lost,
        GroupResource.ALARM_LABEL);
    try {
      if (group.label(GroupResource.ALARM_LABEL).isEmpty()) {
        editor.raiseAlarm(group, lost.get(0));
      }
      if (editor.read().label(GroupResource.ALARM_LABEL).isPresent()) {
        store.clear();
      }
    } catch (CloudException e) {
      LOG.warn("The alarm's label is yet to be set on {}: {}", group, e.error());
    }
  }

  /** A node that has yet to join is as likely to be picked as one that we have deleted. */
  private boolean hasJoiningNodes(GroupResource group, Collection<Vm> vms) {
    List<Vm> running = liveMembers(vms).stream().filter(Vm::isRunning).toList();
    Instant recently = clock.instant().minus(JOIN_TIME);
    return liveMembers(vms).stream()
        .filter(vm -> vm.createdAt().isAfter(recently))
        .anyMatch(
            vm ->
                vm.state() == Instance.State.CREATING
                    || (vm.isRunning() && running.size() > group.readyNodes()));
  }

  private List<Vm> liveMembers(Collection<Vm> vms) {
    return vms.stream().filter(vm -> vm.groupId().equals(groupId) && vm.isLive()).toList();
  }

  private static boolean isLive(String id, Map<String, Vm> vms) {
    Vm vm = vms.get(id);
    return vm != null && vm.isLive();
  }
}
