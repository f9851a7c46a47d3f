package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A member of the quota tree. A pod is charged to its queue and to every ancestor. Immutable. */
public final class Queue {
  private final String name;
  private final @Nullable String parent;
  private final Quota limit;
  private final Quota nonPreemptibleLimit;

  private Queue(String name, @Nullable String parent, Quota limit, Quota nonPreemptibleLimit) {
    this.name = requireNonNull(name);
    this.parent = parent;
    this.limit = requireNonNull(limit);
    this.nonPreemptibleLimit = requireNonNull(nonPreemptibleLimit);
  }

  /** A root queue without limits. */
  public static Queue named(String name) {
    return new Queue(name, null, Quota.UNLIMITED, Quota.UNLIMITED);
  }

  public Queue withParent(String parent) {
    return new Queue(name, requireNonNull(parent), limit, nonPreemptibleLimit);
  }

  public Queue withLimit(Quota limit) {
    return new Queue(name, parent, limit, nonPreemptibleLimit);
  }

  public Queue withNonPreemptibleLimit(Quota nonPreemptibleLimit) {
    return new Queue(name, parent, limit, nonPreemptibleLimit);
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

  @Override
  public String toString() {
    return name;
  }
}
