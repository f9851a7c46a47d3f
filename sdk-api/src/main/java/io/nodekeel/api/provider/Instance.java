package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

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

  private final String providerId;
  private final State state;
  private final @Nullable CloudError error;

  private Instance(String providerId, State state, @Nullable CloudError error) {
    checkArgument(!providerId.isEmpty(), "an instance needs a provider ID");
    this.providerId = providerId;
    this.state = requireNonNull(state);
    this.error = error;
  }

  /** An instance whose {@code providerId} is exactly the {@code spec.providerID} of its node. */
  public static Instance of(String providerId, State state) {
    return new Instance(providerId, state, null);
  }

  /**
   * A copy whose last operation has failed for good. If it has no node, the engine deletes it and
   * backs the group off, so leave out errors that the cloud is about to overcome.
   */
  public Instance withError(CloudError error) {
    return new Instance(providerId, state, requireNonNull(error));
  }

  public String providerId() {
    return providerId;
  }

  public State state() {
    return state;
  }

  public Optional<CloudError> error() {
    return Optional.ofNullable(error);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Instance that
        && providerId.equals(that.providerId)
        && state == that.state
        && Objects.equals(error, that.error);
  }

  @Override
  public int hashCode() {
    return providerId.hashCode();
  }

  @Override
  public String toString() {
    return providerId + " " + state + (error == null ? "" : " (" + error + ")");
  }
}
