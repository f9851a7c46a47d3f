package io.nodekeel.engine.internal.placement;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.DeviceClaims;
import io.nodekeel.api.cluster.NodeShape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a node's DRA devices are in use. Immutable but for caches, and thread-safe. Each answer
 * of the claims is kept, so the work follows the number of distinct claims.
 */
final class DeviceRoom {

  /** How many states of one node, and how many answers in one state, are kept. */
  private static final int MOST_KEPT = 256;

  /**
   * What some claims would do here.
   *
   * @param taken all that would then be in use; null if they are not met
   * @param error why they could not be evaluated
   */
  private record Outcome(@Nullable ImmutableList<DeviceAllocation> taken, @Nullable String error) {}

  private final NodeShape shape;
  private final ImmutableList<DeviceAllocation> taken;

  /** The states of this node that have been reached. Null on a node without devices. */
  private final @Nullable Map<List<DeviceAllocation>, DeviceRoom> states;

  private final @Nullable Map<DeviceClaims, Outcome> outcomes;
  private final Supplier<DeviceUsage> usage;

  private DeviceRoom(
      NodeShape shape,
      ImmutableList<DeviceAllocation> taken,
      @Nullable Map<List<DeviceAllocation>, DeviceRoom> states) {
    this.shape = shape;
    this.taken = taken;
    this.states = states;
    outcomes = states == null ? null : Collections.synchronizedMap(new HashMap<>(4));
    usage = Suppliers.memoize(() -> new DeviceUsage(shape.devices(), taken));
  }

  /** With the shape's own taken devices, and these. A claim that several pods list counts once. */
  static DeviceRoom of(NodeShape shape, Stream<List<DeviceAllocation>> byPod) {
    List<DeviceAllocation> taken = new ArrayList<>(shape.takenDevices());
    byPod.forEach(
        allocations -> {
          Set<String> counted =
              taken.stream().map(DeviceAllocation::claim).collect(toImmutableSet());
          allocations.stream()
              .filter(each -> each.claim().isEmpty() || !counted.contains(each.claim()))
              .forEach(taken::add);
        });
    return new DeviceRoom(
        shape,
        ImmutableList.copyOf(taken),
        shape.devices().isEmpty() ? null : Collections.synchronizedMap(new HashMap<>(4)));
  }

  ImmutableList<DeviceAllocation> taken() {
    return taken;
  }

  DeviceUsage usage() {
    return usage.get();
  }

  boolean fits(DeviceClaims claims) {
    return outcome(claims).taken() != null;
  }

  /** Why the claims cannot be evaluated here, if they cannot. */
  Optional<String> error(DeviceClaims claims) {
    return Optional.ofNullable(outcome(claims).error());
  }

  /** The same room if the claims are not met, since a real node can be overcommitted. */
  DeviceRoom take(DeviceClaims claims) {
    ImmutableList<DeviceAllocation> after = outcome(claims).taken();
    if (after == null || after.size() == taken.size() || states == null) {
      return this;
    }
    return bounded(states).computeIfAbsent(after, key -> new DeviceRoom(shape, after, states));
  }

  private Outcome outcome(DeviceClaims claims) {
    Outcome known = outcomes == null ? null : outcomes.get(claims);
    if (known == null) {
      known = evaluate(claims);
      if (outcomes != null) {
        bounded(outcomes).put(claims, known);
      }
    }
    return known;
  }

  private Outcome evaluate(DeviceClaims claims) {
    try {
      return new Outcome(
          claims
              .allocate(shape, taken)
              .map(more -> ImmutableList.copyOf(Iterables.concat(taken, more)))
              .orElse(null),
          null);
    } catch (IllegalArgumentException e) {
      return new Outcome(null, String.valueOf(e.getMessage()));
    }
  }

  private static <K, V> Map<K, V> bounded(Map<K, V> cache) {
    if (cache.size() >= MOST_KEPT) {
      cache.clear();
    }
    return cache;
  }
}
