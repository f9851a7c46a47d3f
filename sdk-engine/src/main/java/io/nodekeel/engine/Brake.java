package io.nodekeel.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An operator's hold on a running autoscaler. Pausing scale-down, or a group, also releases the
 * nodes that are being drained. A brake that names a group which the provider does not list pauses
 * everything, until the group appears or the brake is replaced. Immutable.
 */
public final class Brake {
  /** Holds nothing. */
  public static final Brake RELEASED =
      new Brake(false, false, ImmutableSet.of(), ImmutableMap.of(), ImmutableMap.of());

  private final boolean scaleUpPaused;
  private final boolean scaleDownPaused;
  private final ImmutableSet<String> pausedGroups;
  private final ImmutableMap<String, Integer> minSizes;
  private final ImmutableMap<String, Integer> maxSizes;

  private Brake(
      boolean scaleUpPaused,
      boolean scaleDownPaused,
      ImmutableSet<String> pausedGroups,
      ImmutableMap<String, Integer> minSizes,
      ImmutableMap<String, Integer> maxSizes) {
    this.scaleUpPaused = scaleUpPaused;
    this.scaleDownPaused = scaleDownPaused;
    this.pausedGroups = pausedGroups;
    this.minSizes = minSizes;
    this.maxSizes = maxSizes;
  }

  /** A copy under which no group grows. */
  public Brake pausingScaleUp() {
    return new Brake(true, scaleDownPaused, pausedGroups, minSizes, maxSizes);
  }

  /** A copy under which no group shrinks. */
  public Brake pausingScaleDown() {
    return new Brake(scaleUpPaused, true, pausedGroups, minSizes, maxSizes);
  }

  /** A copy under which the group neither grows nor shrinks. */
  public Brake pausingGroup(String groupId) {
    return and(
        new Brake(false, false, ImmutableSet.of(groupId), ImmutableMap.of(), ImmutableMap.of()));
  }

  /** A copy with another minimum for the group. It counts as far as the provider's bounds allow. */
  public Brake withMinSize(String groupId, int size) {
    return new Brake(
        scaleUpPaused, scaleDownPaused, pausedGroups, put(minSizes, groupId, size), maxSizes);
  }

  /**
   * A copy with another maximum for the group. It counts as far as the provider's bounds allow, and
   * wins over a minimum above it. A larger group stops growing, and shrinks as its nodes become
   * unneeded.
   */
  public Brake withMaxSize(String groupId, int size) {
    return new Brake(
        scaleUpPaused, scaleDownPaused, pausedGroups, minSizes, put(maxSizes, groupId, size));
  }

  /** Both brakes at once: every pause of either, and the narrower bounds. */
  public Brake and(Brake other) {
    return new Brake(
        scaleUpPaused || other.scaleUpPaused,
        scaleDownPaused || other.scaleDownPaused,
        Sets.union(pausedGroups, other.pausedGroups).immutableCopy(),
        merge(minSizes, other.minSizes, Math::max),
        merge(maxSizes, other.maxSizes, Math::min));
  }

  public boolean pausesScaleUp() {
    return scaleUpPaused;
  }

  public boolean pausesScaleDown() {
    return scaleDownPaused;
  }

  public ImmutableSet<String> pausedGroups() {
    return pausedGroups;
  }

  /** By group id. */
  public ImmutableMap<String, Integer> minSizes() {
    return minSizes;
  }

  /** By group id. */
  public ImmutableMap<String, Integer> maxSizes() {
    return maxSizes;
  }

  private static ImmutableMap<String, Integer> put(
      Map<String, Integer> sizes, String groupId, int size) {
    checkArgument(size >= 0, "a bound of group %s is negative: %s", groupId, size);
    return merge(sizes, Map.of(groupId, size), (earlier, later) -> later);
  }

  private static ImmutableMap<String, Integer> merge(
      Map<String, Integer> first, Map<String, Integer> second, BinaryOperator<Integer> choose) {
    return Stream.concat(first.entrySet().stream(), second.entrySet().stream())
        .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue, choose));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Brake that
        && scaleUpPaused == that.scaleUpPaused
        && scaleDownPaused == that.scaleDownPaused
        && pausedGroups.equals(that.pausedGroups)
        && minSizes.equals(that.minSizes)
        && maxSizes.equals(that.maxSizes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(scaleUpPaused, scaleDownPaused, pausedGroups, minSizes, maxSizes);
  }

  @Override
  public String toString() {
    List<String> holds = new ArrayList<>();
    if (scaleUpPaused) {
      holds.add("scale-up paused");
    }
    if (scaleDownPaused) {
      holds.add("scale-down paused");
    }
    pausedGroups.forEach(id -> holds.add("group " + id + " paused"));
    minSizes.forEach((id, size) -> holds.add("group " + id + " at least " + size));
    maxSizes.forEach((id, size) -> holds.add("group " + id + " at most " + size));
    return holds.isEmpty() ? "released" : String.join(", ", holds);
  }
}
