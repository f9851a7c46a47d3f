package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One group's history: the requests that it received, and which of them caused each change. */
final class GroupHistory {
  /** No cloud here takes longer to act on a request. */
  private static final Duration REQUESTS_LAST = Duration.ofMinutes(5);

  private static final Duration REMOVALS_LAST = Duration.ofMinutes(15);
  private static final Duration SURPLUS_GOES_WITHIN = Duration.ofMinutes(1);

  /** A change in the group's size that an autoscaler caused. */
  record Effect(Instant time, int change) {}

  /** A request to change the target, with the first task that sent it to the cloud. */
  record Order(Resize request, ReplicaTask task, Instant sentAt) {
    int change() {
      return request.to() - request.from();
    }
  }

  private final Pool pool;
  private final SimulationContext context;
  private final Map<String, Order> open = new LinkedHashMap<>();
  private final Set<String> fulfilled = new HashSet<>();
  private final Map<String, ReplicaTask> deletionRequests = new HashMap<>();
  private final Set<String> belowMinimum = new HashSet<>();
  private final Map<String, Instant> firstSeen = new HashMap<>();
  private final List<Effect> purchases = new ArrayList<>();
  private Cloud.GroupSnapshot snapshot;

  /** Instances that were deleted, and for which the target has yet to fall. */
  private int pendingTargetDrop;

  /** Instances that the cloud is about to take because someone else lowered the target. */
  private int surplus;

  private Instant surplusUntil = Instant.MIN;
  private Instant disturbedUntil = Instant.MIN;
  private int capacity = Integer.MAX_VALUE;
  private Instant lastAtMaximum = Instant.MIN;

  GroupHistory(Pool pool, SimulationContext context, Cloud.GroupSnapshot snapshot) {
    this.pool = pool;
    this.context = context;
    this.snapshot = snapshot;
  }

  Pool pool() {
    return pool;
  }

  Cloud.GroupSnapshot snapshot() {
    return snapshot;
  }

  /** The nodes that the group has or is heading for. */
  int size() {
    return snapshot.target() - pendingTargetDrop;
  }

  void sent(Resize request, ReplicaTask task) {
    if (!fulfilled.contains(request.key())) {
      // A repeat may only be asking after an operation that the first attempt began.
      Order first = open.remove(request.key());
      open.put(
          request.key(), new Order(request, first == null ? task : first.task(), context.now()));
    }
  }

  void sent(Deletion request, ReplicaTask task) {
    request.providerIds().forEach(providerId -> deletionRequests.put(providerId, task));
    if (request.mayGoBelowMinimum()) {
      belowMinimum.addAll(request.providerIds());
    }
  }

  /** Whether some request has said that the instance goes before its replacement is bought. */
  boolean goesFirst(String providerId) {
    return belowMinimum.contains(providerId);
  }

  /** The last task that asked for the instance's deletion. */
  Optional<ReplicaTask> deletionRequest(String providerId) {
    return Optional.ofNullable(deletionRequests.get(providerId))
        .filter(task -> task.begunAt().plus(REQUESTS_LAST).isAfter(context.now()));
  }

  /**
   * Closes and returns the largest open request that explains all or part of a change in the
   * target.
   */
  Optional<Order> fulfil(int change) {
    open.values().removeIf(order -> order.sentAt().plus(REQUESTS_LAST).isBefore(context.now()));
    Optional<Order> best =
        ImmutableList.copyOf(open.values()).reverse().stream()
            .filter(
                order ->
                    order.change() * change > 0 && Math.abs(order.change()) <= Math.abs(change))
            .max(Comparator.comparingInt(order -> Math.abs(order.change())));
    best.ifPresent(
        order -> {
          open.remove(order.request().key());
          fulfilled.add(order.request().key());
          if (change > 0) {
            purchases.add(new Effect(context.now(), order.change()));
          }
        });
    return best;
  }

  /**
   * Takes over a new census.
   *
   * @param unlowered how many instances an autoscaler has deleted since the last, on a cloud where
   *     that leaves the target as it is
   */
  void update(Cloud.GroupSnapshot latest, int unlowered) {
    if (snapshot.target() >= pool.max()) {
      lastAtMaximum = context.now();
    }
    int fall = Math.max(0, snapshot.target() - latest.target());
    pendingTargetDrop =
        Ints.constrainToRange(
            pendingTargetDrop + unlowered - fall,
            0,
            Math.max(0, latest.target() - latest.instances().size()));
    snapshot = latest;
    latest
        .instances()
        .keySet()
        .forEach(providerId -> firstSeen.putIfAbsent(providerId, context.now()));
  }

  /** Whether a removal that ends now could have been planned while the group could not grow. */
  boolean wasAtMaximumLately() {
    return lastAtMaximum.plus(REMOVALS_LAST).isAfter(context.now());
  }

  int pendingTargetDrop() {
    return pendingTargetDrop;
  }

  /**
   * Notes that someone else has lowered the target by so much, and the cloud has yet to pick its
   * victims.
   */
  void expectLosses(int count) {
    surplus = (hasSurplus() ? surplus : 0) + Math.max(0, count);
    surplusUntil = context.now().plus(SURPLUS_GOES_WITHIN);
  }

  boolean hasSurplus() {
    return surplus > 0 && surplusUntil.isAfter(context.now());
  }

  /** Whether the loss of one more instance is due to someone else's lower target. */
  boolean takeSurplus() {
    return hasSurplus() && surplus-- > 0;
  }

  /** Notes that growth in the group may fail, or look as if it had, until this time. */
  void disturbUntil(Instant time) {
    disturbedUntil = Comparators.max(disturbedUntil, time);
  }

  boolean wasDisturbedSince(Instant time) {
    return hasCapacityLimit() || !disturbedUntil.isBefore(time);
  }

  /** Notes how many machines the cloud has for the group. */
  void setCapacity(int machines) {
    capacity = machines;
    disturbUntil(context.now());
  }

  int capacity() {
    return capacity;
  }

  boolean hasCapacityLimit() {
    return capacity < Integer.MAX_VALUE;
  }

  /**
   * The size without the orders that a lack of machines leaves open, as far as the minimum lets
   * them be given back.
   */
  int deliverableSize() {
    long delivered =
        snapshot.instances().values().stream()
            .filter(state -> state != Cloud.State.WAITING)
            .count();
    return hasCapacityLimit() ? Math.max((int) delivered, Math.min(size(), pool().min())) : size();
  }

  Instant lastPurchaseAt() {
    return purchases.isEmpty() ? Instant.MIN : purchases.get(purchases.size() - 1).time();
  }

  int boughtSince(Instant time) {
    return purchases.stream()
        .filter(effect -> effect.time().isAfter(time))
        .mapToInt(Effect::change)
        .sum();
  }

  boolean appearedSince(String providerId, Instant time) {
    return firstSeen.getOrDefault(providerId, Instant.MIN).isAfter(time);
  }
}
