package io.nodekeel.simulator.internal.world;

import static java.util.Objects.requireNonNullElse;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.simulator.internal.workload.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One replica of a job, through its binds and evictions. */
final class SimulatedPod {
  /** Higher priority first, then the oldest job, then the order of submission. */
  static final Comparator<SimulatedPod> SCHEDULING_ORDER =
      Comparator.<SimulatedPod>comparingLong(pod -> -(long) pod.job.priority())
          .thenComparing(pod -> pod.job.submit())
          .thenComparingLong(pod -> pod.serial);

  final Job job;
  final int replica;

  /** All pods of its job, itself among them. */
  final List<SimulatedPod> replicas;

  final long serial;

  /** As the autoscaler sees it while it is pending and not nominated. */
  final Pod pending;

  Duration remaining;
  @Nullable Binding binding;

  private @Nullable SimulatedNode nominatedNode;
  private @Nullable Pod asNominated;

  /** The pod on a node; {@code running} says on which devices. */
  record Binding(SimulatedNode node, Pod running, Instant since) {}

  /** The next of {@code replicas}, to which the caller adds it. */
  SimulatedPod(Job job, List<SimulatedPod> replicas, long serial, Pod pending) {
    this.job = job;
    this.replicas = replicas;
    replica = replicas.size();
    this.serial = serial;
    this.pending = pending;
    remaining = job.duration();
  }

  @Nullable SimulatedNode nominatedNode() {
    return nominatedNode;
  }

  /** Null erases the nomination. */
  void nominateFor(@Nullable SimulatedNode node) {
    if (nominatedNode != null) {
      nominatedNode.nominees.remove(this);
    }
    nominatedNode = node;
    asNominated = null;
    if (node != null) {
      node.nominees.add(this);
      asNominated = pending.toBuilder().nominatedNode(node.machine.name()).build();
    }
  }

  /** As the autoscaler sees it while it is pending. */
  Pod describe() {
    return requireNonNullElse(asNominated, pending);
  }
}
