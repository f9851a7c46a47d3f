package io.nodekeel.scheduling.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A string with a few known values, to which later KAI releases may add. Unlike a Java enum it
 * keeps a value that it does not know. Compare with {@code equals}. Not for subclassing outside
 * this library. Immutable.
 */
public abstract class OpenEnum {
  private final String value;

  protected OpenEnum(String value) {
    this.value = requireNonNull(value);
  }

  /** The text in a manifest. */
  @JsonValue
  public final String value() {
    return value;
  }

  /** Whether this equals one of the constants of its class. */
  public abstract boolean isKnown();

  @Override
  @SuppressWarnings("EqualsGetClass") // Equal text in two enums is not one value.
  public final boolean equals(@Nullable Object other) {
    return other != null
        && getClass() == other.getClass()
        && value.equals(((OpenEnum) other).value);
  }

  @Override
  public final int hashCode() {
    return value.hashCode();
  }

  @Override
  public final String toString() {
    return value;
  }
}
