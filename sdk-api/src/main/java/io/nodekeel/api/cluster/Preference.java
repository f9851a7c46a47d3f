package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a pod would rather run. It never keeps a pod off a node, and only decides between purchases
 * of about equal cost. Immutable, and equal by value.
 */
public final class Preference {
  private final int weight;
  private final @Nullable NodeSelector nodes;
  private final @Nullable NeighborRule rule;

  private Preference(int weight, @Nullable NodeSelector nodes, @Nullable NeighborRule rule) {
    checkArgument(weight >= 1 && weight <= 100, "a weight must be from 1 to 100, not %s", weight);
    this.weight = weight;
    this.nodes = nodes;
    this.rule = rule;
  }

  /** Preferred node affinity, with a weight from 1 to 100. */
  public static Preference of(int weight, NodeSelector nodes) {
    return new Preference(weight, requireNonNull(nodes), null);
  }

  /**
   * Preferred pod affinity, anti-affinity or spread, with a weight from 1 to 100. The rule's tag is
   * looked for in {@link Pod#preferenceTags}.
   */
  public static Preference of(int weight, NeighborRule rule) {
    return new Preference(weight, null, requireNonNull(rule));
  }

  public int weight() {
    return weight;
  }

  /** Present if it is about the node's labels. */
  public Optional<NodeSelector> nodes() {
    return Optional.ofNullable(nodes);
  }

  /** Present if it is about other pods. */
  public Optional<NeighborRule> rule() {
    return Optional.ofNullable(rule);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Preference that
        && weight == that.weight
        && Objects.equals(nodes, that.nodes)
        && Objects.equals(rule, that.rule);
  }

  @Override
  public int hashCode() {
    return Objects.hash(weight, nodes, rule);
  }

  @Override
  public String toString() {
    return (nodes == null ? rule : nodes) + ", with weight " + weight;
  }
}
