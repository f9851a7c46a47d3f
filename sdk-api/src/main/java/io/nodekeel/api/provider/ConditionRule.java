package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A node condition by which a cloud says that a machine has to go. Immutable, and equal by value.
 */
public final class ConditionRule {
  private final String type;
  private final String status;
  private final Duration tolerance;

  private ConditionRule(String type, String status, Duration tolerance) {
    checkArgument(!type.isEmpty(), "a condition needs a type");
    checkArgument(
        Set.of("True", "False", "Unknown").contains(status),
        "a condition's status is True, False or Unknown, not %s",
        status);
    checkArgument(!tolerance.isNegative(), "a tolerance must not be negative: %s", tolerance);
    this.type = type;
    this.status = status;
    this.tolerance = tolerance;
  }

  /** A node is to be replaced once its condition has had this status for {@code tolerance}. */
  public static ConditionRule of(String type, String status, Duration tolerance) {
    return new ConditionRule(type, status, tolerance);
  }

  public String type() {
    return type;
  }

  public String status() {
    return status;
  }

  public Duration tolerance() {
    return tolerance;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConditionRule that
        && type.equals(that.type)
        && status.equals(that.status)
        && tolerance.equals(that.tolerance);
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, status, tolerance);
  }

  @Override
  public String toString() {
    return type + "=" + status + " for " + tolerance;
  }
}
