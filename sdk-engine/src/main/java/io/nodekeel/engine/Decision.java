package io.nodekeel.engine;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something that the autoscaler did, refused or noticed. Immutable. */
public final class Decision {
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
    /** No more pods are nominated for a node. The reason says how many of them it got. */
    STEER,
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

  private final Instant time;
  private final Kind kind;
  private final String subject;
  private final int count;
  private final Reason reason;

  /** The engine makes decisions; a host needs this only to test its listeners. */
  public Decision(Instant time, Kind kind, String subject, int count, Reason reason) {
    this.time = requireNonNull(time);
    this.kind = requireNonNull(kind);
    this.subject = requireNonNull(subject);
    this.count = count;
    this.reason = requireNonNull(reason);
  }

  /** When the pass that made it began, by the autoscaler's clock. */
  public Instant time() {
    return time;
  }

  public Kind kind() {
    return kind;
  }

  /** The id of the group, node or pod that the kind names. */
  public String subject() {
    return subject;
  }

  /** How many nodes it concerns; 0 where that makes no sense. */
  public int count() {
    return count;
  }

  /** Its message may quote users and clouds as they wrote it, so escape it where you show it. */
  public Reason reason() {
    return reason;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Decision that
        && time.equals(that.time)
        && kind == that.kind
        && subject.equals(that.subject)
        && count == that.count
        && reason.equals(that.reason);
  }

  @Override
  public int hashCode() {
    return Objects.hash(time, kind, subject, count, reason);
  }

  /** One line for a log, with control characters spelled out. The wording may change. */
  @Override
  public String toString() {
    return UntrustedText.oneLine(
        kind
            + " "
            + subject
            + (count > 1 ? " (" + count + " nodes)" : "")
            + ": "
            + reason.message());
  }
}
