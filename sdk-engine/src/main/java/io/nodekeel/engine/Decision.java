package io.nodekeel.engine;

import io.nodekeel.api.policy.Reason;
import java.time.Instant;

/**
 * Something that the autoscaler did, refused or noticed.
 *
 * @param subject the id of the group, node or pod that the kind names
 * @param count how many nodes it concerns; 0 where that makes no sense
 */
public record Decision(Instant time, Kind kind, String subject, int count, Reason reason) {
  /** Later releases may add kinds. */
  public enum Kind {
    /** A group is to get more nodes. */
    GROW,
    /** Nodes of a group that are on their way, or never arrived, are given back. */
    WITHDRAW,
    /** A group gets no more nodes for a while. */
    BACK_OFF,
    /** A node is closed to new pods. */
    CLOSE,
    /** A node is opened again. */
    REOPEN,
    /** A node is to be drained and deleted. */
    REMOVE,
    /** A pod was evicted. */
    EVICT,
    /** The cloud accepted the deletion of a node. */
    DELETE,
    /** A node's removal is given up, and its taint taken off. */
    RELEASE,
    /** A pod waits, for a reason whose code differs from the last one told. */
    POD_WAITS,
    /** A node stays, for a reason whose code differs from the last one told. */
    NODE_STAYS,
    /** The brake or the circuit breaker has changed. */
    HALT,
    /** In a dry run, the plan has an action on a group or node that the last one lacked. */
    PROPOSE,
    /** The guard refused an action on a group or node. */
    REFUSE,
    /** Something failed: a group, a node, or the part of the autoscaler that the subject names. */
    FAILURE
  }

  @Override
  public String toString() {
    return kind
        + " "
        + subject
        + (count > 1 ? " (" + count + " nodes)" : "")
        + ": "
        + reason.message();
  }
}
