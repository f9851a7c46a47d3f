package io.nodekeel.nebius.internal.group;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.nebius.internal.group.Removal.Victim;
import io.nodekeel.nebius.internal.rpc.Host;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.wire.common.Operation;
import java.time.Clock;
import java.time.Duration;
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

  /** How long a lowering waits for protected pods to leave a strict group before it is given up. */
  private static final Duration LONGEST_HOLD = Duration.ofMinutes(3);

  private final String groupId;
  private final NebiusApi api;
  private final ClusterCache cache;
  private final GroupEditor editor;
  private final StoredValue<Removal> store;
  private final SurvivorCheck survivorCheck;
  private final Clock clock;

  NodeRemover(String groupId, Services services, GroupEditor editor) {
    this.groupId = groupId;
    this.editor = editor;
    api = services.api();
    cache = services.cache();
    clock = services.context().clock();
    store =
        new StoredValue<>(
            services.context().stateStore(), "nebius.removal." + groupId, Removal.class);
    survivorCheck = new SurvivorCheck(cache, editor, store, clock);
  }

  Optional<Removal> underWay() throws CloudException {
    return store.read();
  }

  /** Why nothing may be taken from the group now. */
  Optional<String> hindrance(GroupResource group, Collection<Vm> vms, Optional<Removal> removal) {
    boolean extendable = isExtendable(group, vms, removal);
    return ShrinkBlockers.first(
        group, Vm.liveIn(groupId, vms), removal.isPresent(), extendable, clock.instant());
  }

  /**
   * Whether a removal only waits for an operation that refuses its lower count. In a stockout that
   * can last long, so more instances may be deleted meanwhile, and the count is lowered once for
   * all.
   */
  boolean isExtendable(GroupResource group, Collection<Vm> vms, Optional<Removal> removal) {
    return editor.blockingOperation().isPresent()
        && removal
            .filter(one -> !one.lowered() && one.from() == group.count())
            .filter(
                one ->
                    Vm.liveIn(groupId, vms).stream()
                        .map(Vm::id)
                        .noneMatch(one.victimIds()::contains))
            .isPresent();
  }

  /** The instances that the removal takes out of the target, whatever Compute shows of them. */
  Set<String> going(GroupResource group, Collection<Vm> vms, Optional<Removal> removal) {
    return removal
        .<Set<String>>map(
            one ->
                Sets.union(
                    Set.copyOf(one.victimIds()),
                    one.failingReplacements(group.count(), Vm.liveIn(groupId, vms))))
        .orElse(Set.of());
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
    Optional<String> hindrance =
        ShrinkBlockers.first(
            group,
            Vm.liveIn(groupId, currentInstances.values()),
            earlier.isPresent(),
            /* extendable= */ false,
            clock.instant());
    if (hindrance.isPresent()) {
      throw new CloudException(
          CloudError.Kind.CONFLICT, group + " cannot shrink: " + hindrance.get());
    }
    List<Vm> members = Vm.liveIn(groupId, currentInstances.values());
    int existing = Math.max(members.size(), group.readyNodes());
    if (request.to() < existing) {
      throw new CloudException(
          CloudError.Kind.CONFLICT, group + " has " + existing + " instances already");
    }
    store.write(
        Removal.of(request.key(), clock.instant(), group, members, Set.of())
            .expecting(request.to(), group.version()));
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
    List<Vm> members = Vm.liveIn(groupId, currentInstances.values());
    Set<String> going = going(group, currentInstances.values(), earlier);
    // A replacement that runs has taken an earlier victim's place, which then counts again.
    int staying = (int) members.stream().filter(vm -> !going.contains(vm.id())).count();
    int target =
        earlier.map(one -> Math.min(one.from(), Math.max(one.to(), staying))).orElse(group.count());
    Map<String, CloudError> refused = new LinkedHashMap<>();
    Set<String> chosen = new LinkedHashSet<>();
    for (String id : ids) {
      Vm vm = currentInstances.get(id);
      if (vm != null && !vm.groupId().equals(groupId)) {
        refused.put(id, new CloudError(CloudError.Kind.INVALID, id + " is not in " + group));
      } else if (vm == null || !vm.isLive() || going.contains(id)) {
        LOG.debug("{} is gone or going already", id);
      } else if (hindrance.isPresent()) {
        String cause = hindrance.get();
        refused.put(
            id, new CloudError(CloudError.Kind.CONFLICT, group + " cannot shrink: " + cause));
      } else if (target - chosen.size() <= minSize) {
        refused.put(
            id,
            new CloudError(CloudError.Kind.INVALID, group + " is at its minimum of " + minSize));
      } else {
        chosen.add(id);
      }
    }
    Optional<Removal> removal = earlier;
    if (!chosen.isEmpty()) {
      List<String> gone =
          earlier.map(Removal::victimIds).orElse(List.of()).subList(0, group.count() - target);
      removal = Optional.of(Removal.of(key, clock.instant(), group, members, chosen).alsoFor(gone));
    }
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
      survivorCheck.advance(stored.get());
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
            Vm.isLive(victim.id(), vms)
                ? pursue(victim, removal, asked.contains(victim.id()))
                : victim);
      } catch (CloudException e) {
        // The call may have failed after taking effect, or because an earlier attempt did.
        if (Vm.isLive(victim.id(), cache.lookUp(List.of(victim.id())))) {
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
    if (removal.victimIds().stream().anyMatch(id -> Vm.isLive(id, vms))) {
      return;
    }
    // Read last, to leave a replacement the least time in which to become ready unseen.
    GroupResource group = editor.read();
    if (group.count() != removal.from() || group.autoscaling().isPresent()) {
      if (removal.mayHaveSent(group.count())) {
        store.write(removal.asLowered());
      } else {
        // Someone else has set the count, and whatever that costs is not our doing.
        store.clear();
      }
      return;
    }
    List<Vm> others = Vm.liveIn(groupId, vms.values());
    Removal current = removal.withSurvivors(stillAtStake(removal, group, others));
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
    store.write(current.expecting(count.get(), group.version()));
    editor.resize(group, count.get(), GroupEditor.newKey());
    GroupResource after = editor.read();
    if (after.count() != removal.from()) {
      store.write(current.expecting(count.get(), after.version()).asLowered());
    }
  }

  /**
   * The survivors whose loss would be due to the lower count. One that has stopped or gone already
   * is not, nor is any if someone has meanwhile lowered the count and raised it again.
   */
  private static List<String> stillAtStake(Removal removal, GroupResource group, List<Vm> others) {
    Removal.Expected expected = removal.expected();
    return expected != null && expected.hasMissedAChangeOf(group)
        ? List.of()
        : others.stream()
            .filter(Vm::isRunning)
            .map(Vm::id)
            .filter(removal.survivors()::contains)
            .toList();
  }
}
