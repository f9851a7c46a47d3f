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

  private final Instant issuedAt;
  private Status status = Status.PENDING;
  private @Nullable Reason reason;

  DeletionTicket(Instant issuedAt) {
    this.issuedAt = issuedAt;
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
