package io.nodekeel.engine.internal.node;

import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.runtime.Calls;
import java.time.Duration;

/** What all node tasks share. */
record NodeEnvironment(
    Cluster cluster,
    Calls calls,
    NodeIndex index,
    DisplacedPods displaced,
    MoveLog moves,
    NodeFaults faults,
    CandidateTaints candidateTaints,
    Duration settleTime,
    Duration drainTimeout,
    Duration detachTimeout) {
  /** Between attempts at a call that failed or was put off. */
  static final Duration RETRY_PAUSE = Duration.ofSeconds(10);

  /** Bounds the threads and the load on the API server when many nodes go at once. */
  private static final int MOST_CALLS = 16;

  /**
   * False if the node is gone, its candidate taint is being changed, or too many calls are running.
   * The end of a running call triggers the next pass.
   */
  boolean mayCallFor(TrackedNode node) {
    return index.contains(node) && !candidateTaints.isCalling(node) && calls.hasSlot(MOST_CALLS);
  }
}
