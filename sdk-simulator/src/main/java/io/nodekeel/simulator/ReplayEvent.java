package io.nodekeel.simulator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that happened to a node or a pod in the simulated world. An immutable value. */
public final class ReplayEvent {
  /** Later releases may add kinds. */
  public enum Kind {
    /** The node is asked for, and billed from now on. */
    REQUEST,
    /** The node has booted, and takes pods. */
    READY,
    /** The node is tainted. */
    CLOSE,
    /** The node's taint is taken off. */
    OPEN,
    /** The node is deleted, and no longer billed. */
    REMOVE,
    /** The pod starts, or resumes after an eviction. */
    BIND,
    /** The pod is stopped, and will be pending again. */
    EVICT,
    /** The pod has run for its whole duration. */
    FINISH,
    /** The node's group has got a newer image. */
    OUTDATED,
    /** The cloud announces that it will stop the node. */
    NOTICE,
    /** The cloud takes the node back. Its pods are interrupted, and it is removed, at once. */
    PREEMPT,
    /** The cloud stops the node for maintenance. It is billed on, and will be ready again. */
    RESTART,
    /**
     * The pod is stopped with its node or its gang, or past a deadline, and will be pending again.
     */
    INTERRUPT,
    /** The pending pod is nominated for the node. */
    NOMINATE
  }

  private final Duration time;
  private final Kind kind;
  private final String node;
  private final String group;
  private final String job;
  private final int replica;
  private final ImmutableList<Integer> devices;

  /** An event as a replay makes it, with which a consumer can be tested. */
  public ReplayEvent(
      Duration time,
      Kind kind,
      String node,
      String group,
      String job,
      int replica,
      ImmutableList<Integer> devices) {
    this.time = requireNonNull(time);
    this.kind = requireNonNull(kind);
    this.node = requireNonNull(node);
    this.group = requireNonNull(group);
    this.job = requireNonNull(job);
    this.replica = replica;
    this.devices = requireNonNull(devices);
  }

  /** From the start of the replay. */
  public Duration time() {
    return time;
  }

  /** What happened. */
  public Kind kind() {
    return kind;
  }

  /** The node, or the one that the pod is on. */
  public String node() {
    return node;
  }

  /** The node's group. */
  public String group() {
    return group;
  }

  /** The pod's job; empty for an event about the node alone. */
  public String job() {
    return job;
  }

  /** Counted from 0; -1 for an event about the node alone. */
  public int replica() {
    return replica;
  }

  /** The GPUs that the pod is on, counted from 0. */
  public ImmutableList<Integer> devices() {
    return devices;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ReplayEvent that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  @Override
  public String toString() {
    return "ReplayEvent" + parts();
  }

  private List<Object> parts() {
    return List.of(time, kind, node, group, job, replica, devices);
  }
}
