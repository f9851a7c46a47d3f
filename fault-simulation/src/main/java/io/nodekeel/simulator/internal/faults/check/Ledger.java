package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Stage;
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

/** One group's history: who asked for what, and to whom each change in it is due. */
final class Ledger {
  /** No cloud here takes longer to act on a request. */
  private static final Duration REQUESTS_LAST = Duration.ofMinutes(5);

  private static final Duration SURPLUS_GOES_WITHIN = Duration.ofMinutes(1);

  /** A change in the group's size that an autoscaler caused. */
  record Effect(Instant time, int change) {}

  /** A request to change the target, by the first errand that reached the cloud with it. */
  record Order(Resize request, Errand errand, Instant sentAt) {
    int change() {
      return request.to() - request.from();
    }
  }

  private final Pool pool;
  private final Stage stage;
  private final Map<String, Order> open = new LinkedHashMap<>();
  private final Set<String> fulfilled = new HashSet<>();
  private final Map<String, Errand> condemned = new HashMap<>();
  private final Map<String, Instant> firstSeen = new HashMap<>();
  private final List<Effect> purchases = new ArrayList<>();
  private Cloud.Census census;

  /** Instances that were deleted, and for which the target has yet to fall. */
  private int owed;

  /** Instances that the cloud is about to take because someone else lowered the target. */
  private int surplus;

  private Instant surplusUntil = Instant.MIN;
  private Instant disturbedUntil = Instant.MIN;
  private int capacity = Integer.MAX_VALUE;

  Ledger(Pool pool, Stage stage, Cloud.Census census) {
    this.pool = pool;
    this.stage = stage;
    this.census = census;
  }

  Pool pool() {
    return pool;
  }

  Cloud.Census census() {
    return census;
  }

  /** The nodes that the group has or is heading for. */
  int size() {
    return census.target() - owed;
  }

  void sent(Resize request, Errand errand) {
    if (!fulfilled.contains(request.key())) {
      // A repeat may only be asking after an operation that the first attempt began.
      Order first = open.remove(request.key());
      open.put(
          request.key(), new Order(request, first == null ? errand : first.errand(), stage.now()));
    }
  }

  void sent(Deletion request, Errand errand) {
    request.providerIds().forEach(providerId -> condemned.put(providerId, errand));
  }

  /** The last errand that asked for the instance's deletion. */
  Optional<Errand> condemnation(String providerId) {
    return Optional.ofNullable(condemned.get(providerId))
        .filter(errand -> errand.begunAt().plus(REQUESTS_LAST).isAfter(stage.now()));
  }

  /** Closes the request that best explains so much of a change, or a part of it. */
  Optional<Order> fulfil(int change) {
    open.values().removeIf(order -> order.sentAt().plus(REQUESTS_LAST).isBefore(stage.now()));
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
            purchases.add(new Effect(stage.now(), order.change()));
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
  void update(Cloud.Census latest, int unlowered) {
    int fall = Math.max(0, census.target() - latest.target());
    owed =
        Ints.constrainToRange(
            owed + unlowered - fall, 0, Math.max(0, latest.target() - latest.instances().size()));
    census = latest;
    latest
        .instances()
        .keySet()
        .forEach(providerId -> firstSeen.putIfAbsent(providerId, stage.now()));
  }

  int owed() {
    return owed;
  }

  /**
   * Notes that someone else has lowered the target by so much, and the cloud has yet to pick its
   * victims.
   */
  void expectLosses(int count) {
    surplus = (hasSurplus() ? surplus : 0) + Math.max(0, count);
    surplusUntil = stage.now().plus(SURPLUS_GOES_WITHIN);
  }

  boolean hasSurplus() {
    return surplus > 0 && surplusUntil.isAfter(stage.now());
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
    disturbUntil(stage.now());
  }

  int capacity() {
    return capacity;
  }

  boolean hasCapacityLimit() {
    return capacity < Integer.MAX_VALUE;
  }

  /** The size without the orders that a lack of machines leaves open. */
  int deliverableSize() {
    return hasCapacityLimit()
        ? (int)
            census.instances().values().stream()
                .filter(state -> state != Cloud.State.WAITING)
                .count()
        : size();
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
