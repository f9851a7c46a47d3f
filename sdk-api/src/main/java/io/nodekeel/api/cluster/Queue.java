package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A member of the quota tree. A pod is charged to its queue and to every ancestor. Immutable. */
public final class Queue {
  private final String name;
  private final @Nullable String parent;
  private final Quota limit;
  private final Quota nonPreemptibleLimit;
  private final @Nullable Quota guarantee;
  private final double weight;
  private final int priority;

  private Queue(
      String name,
      @Nullable String parent,
      Quota limit,
      Quota nonPreemptibleLimit,
      @Nullable Quota guarantee,
      double weight,
      int priority) {
    this.guarantee = guarantee;
    this.weight = weight;
    this.priority = priority;
    this.name = requireNonNull(name);
    this.parent = parent;
    this.limit = requireNonNull(limit);
    this.nonPreemptibleLimit = requireNonNull(nonPreemptibleLimit);
  }

  /** A root queue without limits. */
  public static Queue named(String name) {
    return new Queue(name, null, Quota.UNLIMITED, Quota.UNLIMITED, null, 0, 0);
  }

  public Queue withParent(String parent) {
    return new Queue(
        name, requireNonNull(parent), limit, nonPreemptibleLimit, guarantee, weight, priority);
  }

  public Queue withLimit(Quota limit) {
    return new Queue(name, parent, limit, nonPreemptibleLimit, guarantee, weight, priority);
  }

  public Queue withNonPreemptibleLimit(Quota nonPreemptibleLimit) {
    return new Queue(name, parent, limit, nonPreemptibleLimit, guarantee, weight, priority);
  }

  /**
   * A copy whose waiting jobs are ordered against those of other such queues by fair share, and not
   * by priority and age.
   */
  public Queue withFairShare(Quota guarantee, double weight, int priority) {
    checkArgument(
        weight >= 0 && Double.isFinite(weight),
        "a weight must be finite and not negative: %s",
        weight);
    return new Queue(
        name, parent, limit, nonPreemptibleLimit, requireNonNull(guarantee), weight, priority);
  }

  public String name() {
    return name;
  }

  public Optional<String> parent() {
    return Optional.ofNullable(parent);
  }

  /** The bound on all pods of this queue and its descendants. */
  public Quota limit() {
    return limit;
  }

  /** The bound on those of them that are not {@linkplain Pod#preemptible preemptible}. */
  public Quota nonPreemptibleLimit() {
    return nonPreemptibleLimit;
  }

  /**
   * What it is served first up to, and may take back from queues that exceed theirs. Empty without
   * fair share.
   */
  public Optional<Quota> guarantee() {
    return Optional.ofNullable(guarantee);
  }

  /** Its part, beside its siblings, of what is left once the guarantees are met. */
  public double weight() {
    return weight;
  }

  /** Among siblings that are equally within their guarantee, higher is served first. */
  public int priority() {
    return priority;
  }

  @Override
  public String toString() {
    return name;
  }
}
