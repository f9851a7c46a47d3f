package io.nodekeel.engine;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An action that the guard took out of a plan, whole, so that none of it happens. Immutable. */
public final class Refusal {
  private final Action action;
  private final Reason reason;

  /** The engine makes refusals; a host needs this only for its own tests. */
  public Refusal(Action action, Reason reason) {
    this.action = requireNonNull(action);
    this.reason = requireNonNull(reason);
  }

  /** The action as the policy gave it, with the policy's reason. */
  public Action action() {
    return action;
  }

  /** Why the guard refused it. */
  public Reason reason() {
    return reason;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Refusal that
        && action.equals(that.action)
        && reason.equals(that.reason);
  }

  @Override
  public int hashCode() {
    return Objects.hash(action, reason);
  }

  @Override
  public String toString() {
    return action + " refused: " + reason;
  }
}
