package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One machine of a group, whether or not it has registered as a node. Immutable. */
public final class Instance {
  /** Where the machine is in its life. Later releases may add constants. */
  public enum State {
    /** Asked for and not yet running. With an error, its creation has failed. */
    CREATING,
    RUNNING,
    /** Stopped or preempted, but still counted in the target size. */
    STOPPED,
    /** The cloud is repairing or recreating it; the engine leaves it alone. */
    REPAIRING,
    /** Its deletion was accepted. It no longer counts in the target size. */
    DELETING
  }

  /** The cloud's word that it will take the machine away. Immutable, and equal by value. */
  public static final class Notice {
    private final Instant deadline;
    private final String cause;

    private Notice(Instant deadline, String cause) {
      this.deadline = requireNonNull(deadline);
      this.cause = requireNonNull(cause);
    }

    public Instant deadline() {
      return deadline;
    }

    public String cause() {
      return cause;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Notice that
          && deadline.equals(that.deadline)
          && cause.equals(that.cause);
    }

    @Override
    public int hashCode() {
      return Objects.hash(deadline, cause);
    }

    @Override
    public String toString() {
      return cause + " at " + deadline;
    }
  }

  /** What few instances have, kept apart so that the others stay small. */
  private record Details(
      @Nullable CloudError error,
      @Nullable String drift,
      @Nullable Notice notice,
      boolean preempted,
      boolean reserved) {
    static final Details NONE = new Details(null, null, null, false, false);
  }

  private final String providerId;
  private final State state;
  private final Details details;

  private Instance(String providerId, State state, Details details) {
    checkArgument(!providerId.isEmpty(), "an instance needs a provider ID");
    this.providerId = providerId;
    this.state = requireNonNull(state);
    this.details = details;
  }

  /** An instance whose {@code providerId} is exactly the {@code spec.providerID} of its node. */
  public static Instance of(String providerId, State state) {
    return new Instance(providerId, state, Details.NONE);
  }

  /**
   * A copy whose last operation has failed for good. If it has no node, the engine deletes it and
   * backs the group off, so leave out errors that the cloud is about to overcome.
   */
  public Instance withError(CloudError error) {
    return with(
        new Details(
            requireNonNull(error),
            details.drift,
            details.notice,
            details.preempted,
            details.reserved));
  }

  /**
   * A copy that differs from what the group would make now, such as by its image. Never say so of a
   * machine that the group has just made, or it is replaced without end.
   *
   * @param cause completes "it is outdated because …"
   */
  public Instance withDrift(String cause) {
    return with(
        new Details(
            details.error,
            requireNonNull(cause),
            details.notice,
            details.preempted,
            details.reserved));
  }

  /**
   * A copy that the cloud will stop or delete at {@code deadline}, whatever runs on it.
   *
   * @param cause a few words, such as "host maintenance"
   */
  public Instance withNotice(Instant deadline, String cause) {
    return with(
        new Details(
            details.error,
            details.drift,
            new Notice(deadline, cause),
            details.preempted,
            details.reserved));
  }

  /** A copy that the cloud has taken back. Its pods are gone, so it is replaced without a wait. */
  public Instance asPreempted() {
    return with(new Details(details.error, details.drift, details.notice, true, details.reserved));
  }

  /** A copy that sits in a reservation, and so is paid for whatever its group's capacity type. */
  public Instance asReserved() {
    return with(new Details(details.error, details.drift, details.notice, details.preempted, true));
  }

  private Instance with(Details changed) {
    return new Instance(providerId, state, changed);
  }

  public String providerId() {
    return providerId;
  }

  public State state() {
    return state;
  }

  public Optional<CloudError> error() {
    return Optional.ofNullable(details.error);
  }

  /** Why the machine is outdated, if it is. */
  public Optional<String> drift() {
    return Optional.ofNullable(details.drift);
  }

  public Optional<Notice> notice() {
    return Optional.ofNullable(details.notice);
  }

  public boolean isPreempted() {
    return details.preempted;
  }

  public boolean isReserved() {
    return details.reserved;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Instance that
        && providerId.equals(that.providerId)
        && state == that.state
        && details.equals(that.details);
  }

  @Override
  public int hashCode() {
    return providerId.hashCode();
  }

  @Override
  public String toString() {
    return providerId + " " + state + (details.error == null ? "" : " (" + details.error + ")");
  }
}
