package io.nodekeel.simulator;

import com.google.common.collect.ImmutableList;
import java.time.Duration;

/**
 * Something that happened to a node or a pod in the simulated world.
 *
 * @param time from the start of the replay
 * @param job empty for an event about the node alone
 * @param replica counted from 0; -1 for an event about the node alone
 * @param devices the GPUs that the pod is on
 */
public record ReplayEvent(
    Duration time,
    Kind kind,
    String node,
    String group,
    String job,
    int replica,
    ImmutableList<Integer> devices) {
  /** Later releases may add kinds. */
  public enum Kind {
    /** The node is asked for, and billed from now on. */
    REQUEST,
    READY,
    /** The node is tainted. */
    CLOSE,
    OPEN,
    /** The node is deleted, and no longer billed. */
    REMOVE,
    BIND,
    EVICT,
    FINISH
  }
}
