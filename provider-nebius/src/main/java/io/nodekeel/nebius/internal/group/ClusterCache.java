package io.nodekeel.nebius.internal.group;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.Expiry;
import io.nodekeel.nebius.internal.rpc.InterruptibleLock;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.rpc.Project;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cluster's groups and instances, read once for all groups. Instances can be listed only for a
 * whole project, so between listings those of changing groups are fetched by id. Thread-safe.
 */
final class ClusterCache {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterCache.class);

  /** How long the last complete snapshot is used while reads fail transiently. */
  private static final Duration STAND_IN_TIME = Duration.ofMinutes(3);

  /** How long a lagging listing may go on showing a deleted instance. */
  private static final Duration LISTING_LAG = Duration.ofMinutes(10);

  /**
   * How long after a group's counts last changed a missing instance is looked for at every
   * snapshot.
   */
  private static final Duration ARRIVAL_TIME = Duration.ofMinutes(2);

  /**
   * One complete snapshot.
   *
   * @param listedAt when the last listing of all instances began
   */
  record Snapshot(
      ImmutableMap<String, GroupResource> groups,
      ImmutableListMultimap<String, Vm> vmsByGroup,
      Instant listedAt) {}

  /** {@code demands} is how many fresh listings had been asked for when it began. */
  private record Attempt(Instant endedAt, int demands, @Nullable CloudError error) {}

  private final NebiusApi api;
  private final String clusterId;
  private final Project project;
  private final Predicate<GroupResource> isOurs;
  private final Clock clock;
  private final Duration cacheTime;
  private final Duration listInterval;
  private final ReentrantLock snapshot = new ReentrantLock();
  private final AtomicInteger demands = new AtomicInteger();
  private final Map<String, Instant> seenDeleted = new ConcurrentHashMap<>();
  private @Nullable Attempt attempt;
  private Instant lastChange = Instant.EPOCH;
  private volatile @Nullable Snapshot latest;

  ClusterCache(
      NebiusApi api,
      String clusterId,
      Project project,
      Predicate<GroupResource> isOurs,
      Clock clock,
      Duration cacheTime,
      Duration listInterval) {
    this.api = api;
    this.clusterId = clusterId;
    this.project = project;
    this.isOurs = isOurs;
    this.clock = clock;
    this.cacheTime = cacheTime;
    this.listInterval = listInterval;
  }

  /** A snapshot that is at most the cache time old. */
  Snapshot current() throws CloudException {
    int wanted = demands.get();
    return InterruptibleLock.run(snapshot, () -> readIfDue(wanted));
  }

  /** A full listing that began after this call did. Callers that wait together share one. */
  Snapshot fresh() throws CloudException {
    invalidate();
    return current();
  }

  /** Like {@link #current}, but rides out a short outage on the last complete snapshot. */
  Snapshot currentOrLast() throws CloudException {
    try {
      return current();
    } catch (CloudException e) {
      Snapshot last = latest;
      if (last != null
          && e.error().kind().isRetryable()
          && Expiry.isWithin(last.listedAt(), STAND_IN_TIME, clock.instant())) {
        return last;
      }
      throw e;
    }
  }

  /** Makes the next snapshot a full and new one. */
  void invalidate() {
    demands.incrementAndGet();
  }

  /** The group's instances. One that was seen deleted stays so, whatever an older listing says. */
  List<Vm> vmsOf(String groupId, Snapshot from) {
    return from.vmsByGroup().get(groupId).stream()
        .map(vm -> seenDeleted.containsKey(vm.id()) ? vm.deleting() : vm)
        .toList();
  }

  /** Asks for these instances by id, which does not lag, and gives those that exist. */
  Map<String, Vm> lookUp(Collection<String> ids) throws CloudException {
    Map<String, Vm> found = new LinkedHashMap<>();
    api.findInstances(ids, instance -> keep(Vm.of(instance, clusterId), found));
    for (String id : ids) {
      Vm vm = found.get(id);
      if (vm != null && vm.isLive()) {
        seenDeleted.remove(id);
      } else {
        seenDeleted.put(id, clock.instant());
      }
    }
    return found;
  }

  private Snapshot readIfDue(int wanted) throws CloudException {
    Attempt last = attempt;
    boolean demanded = last == null || last.demands() < wanted;
    if (last == null || demanded || !Expiry.isWithin(last.endedAt(), cacheTime, clock.instant())) {
      last = attempt(demanded || (last != null && last.error() != null));
    }
    CloudError error = last.error();
    if (error != null) {
      throw new CloudException(error.kind(), error.message());
    }
    return requireNonNull(latest);
  }

  /** A failure is cached like a result, so that the groups do not each retry in turn. */
  private Attempt attempt(boolean listAll) throws CloudException {
    int served = demands.get();
    CloudError error = null;
    try {
      latest = read(listAll);
    } catch (CloudException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      error = e.error();
      if (latest != null) {
        LOG.warn("Cluster {} could not be read: {}", clusterId, error);
      }
    }
    attempt = new Attempt(clock.instant(), served, error);
    return attempt;
  }

  private Snapshot read(boolean listAll) throws CloudException {
    Instant now = clock.instant();
    seenDeleted.values().removeIf(since -> !Expiry.isWithin(since, LISTING_LAG, now));
    Snapshot last = latest;
    ImmutableMap<String, GroupResource> groups = readGroups(last);
    List<GroupResource> ours = groups.values().stream().filter(isOurs).toList();
    Map<String, Vm> known = new LinkedHashMap<>();
    if (last != null) {
      lastChange =
          ours.stream().anyMatch(group -> !group.hasCountsOf(last.groups().get(group.id())))
              ? now
              : lastChange;
      last.vmsByGroup().values().forEach(vm -> keep(vm, known));
      if (!listAll && Expiry.isWithin(last.listedAt(), listInterval, now)) {
        updateChanging(ours, last, known);
        Snapshot updated = new Snapshot(groups, byGroup(known), last.listedAt());
        if (!Expiry.isWithin(lastChange, ARRIVAL_TIME, now)
            || ours.stream().noneMatch(group -> mayHaveUnknownInstances(group, updated))) {
          return updated;
        }
      }
    }
    return new Snapshot(groups, byGroup(listInstances(known.keySet())), now);
  }

  /** Pages may shift under a listing, so what has dropped out of one is asked for by id. */
  private ImmutableMap<String, GroupResource> readGroups(@Nullable Snapshot last)
      throws CloudException {
    Map<String, GroupResource> groups = new LinkedHashMap<>();
    api.listGroups(
        clusterId, group -> groups.put(group.getMetadata().getId(), new GroupResource(group)));
    for (String id : last == null ? Set.<String>of() : last.groups().keySet()) {
      try {
        if (!groups.containsKey(id)) {
          groups.put(id, new GroupResource(api.group(id)));
        }
      } catch (CloudException e) {
        if (e.error().kind() != CloudError.Kind.NOT_FOUND) {
          throw e;
        }
      }
    }
    return ImmutableMap.copyOf(groups);
  }

  private Map<String, Vm> listInstances(Set<String> known) throws CloudException {
    Map<String, Vm> listed = new LinkedHashMap<>();
    api.listInstances(project.id(), instance -> keep(Vm.of(instance, clusterId), listed));
    listed.putAll(lookUp(Sets.difference(known, listed.keySet()).immutableCopy()));
    return listed;
  }

  private void updateChanging(List<GroupResource> groups, Snapshot last, Map<String, Vm> known)
      throws CloudException {
    List<String> ids = new ArrayList<>();
    for (GroupResource group : groups) {
      List<Vm> vms = vmsOf(group.id(), last);
      if (vms.size() != group.readyNodes()
          || vms.size() != group.count()
          || !vms.stream().allMatch(Vm::isRunning)) {
        vms.forEach(vm -> ids.add(vm.id()));
      }
    }
    Map<String, Vm> found = lookUp(ids);
    ids.stream().filter(id -> !found.containsKey(id)).forEach(known::remove);
    known.putAll(found);
  }

  private boolean mayHaveUnknownInstances(GroupResource group, Snapshot snapshot) {
    List<Vm> vms = vmsOf(group.id(), snapshot);
    return vms.stream().filter(Vm::isLive).count() < group.count()
        || vms.size() < group.status().getNodeCount();
  }

  private static void keep(Vm vm, Map<String, Vm> into) {
    into.put(vm.id(), vm);
  }

  private static ImmutableListMultimap<String, Vm> byGroup(Map<String, Vm> vms) {
    return Multimaps.index(
        Iterables.filter(vms.values(), vm -> !vm.groupId().isEmpty()), Vm::groupId);
  }
}
