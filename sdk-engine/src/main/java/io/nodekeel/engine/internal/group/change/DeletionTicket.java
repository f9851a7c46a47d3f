package io.nodekeel.engine.internal.group.change;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.policy.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A request to delete one instance, and what became of it. */
public final class DeletionTicket {
  /** What became of it. */
  public enum Status {
    PENDING,
    ACCEPTED,
    /** The instance was not deleted. */
    REFUSED,
    /** The request failed, but may have taken effect. */
    UNCONFIRMED
  }

  /**
   * The checks that the user's settings lift for one deletion. It is not stored, so a successor
   * that repeats the request makes them all.
   *
   * @param belowMinimum by how many nodes the group may fall short of its minimum
   * @param withPods whether the node may still have pods, because its deadline has passed
   */
  public record Waiver(int belowMinimum, boolean withPods) {
    static final Waiver NONE = new Waiver(0, false);
  }

  private final Instant issuedAt;
  private final Waiver waiver;
  private Status status = Status.PENDING;
  private @Nullable Reason reason;

  DeletionTicket(Instant issuedAt, Waiver waiver) {
    this.issuedAt = issuedAt;
    this.waiver = waiver;
  }

  Waiver waiver() {
    return waiver;
  }

  Instant issuedAt() {
    return issuedAt;
  }

  public Status status() {
    return status;
  }

  /** Why it was refused or is unconfirmed. */
  public Reason reason() {
    return requireNonNull(reason);
  }

  void accept() {
    status = Status.ACCEPTED;
  }

  void fail(Reason cause, boolean unconfirmed) {
    status = unconfirmed ? Status.UNCONFIRMED : Status.REFUSED;
    reason = cause;
  }
}
