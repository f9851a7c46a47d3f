package io.nodekeel.scheduling.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A duration that remembers how it was spelled, so that it is written back unchanged. Immutable.
 *
 * <p>The API server stores any string in most duration fields. One that was read from a manifest
 * may therefore be malformed: it is kept, rather than making its whole object unreadable, and
 * {@link #isValid} is false. Valid durations of one class are equal if they are equally long.
 */
public abstract sealed class DurationText
    permits GoDuration, ExtendedGoDuration, PrometheusDuration {
  private final String text;
  private final @Nullable Duration length;

  DurationText(String text, @Nullable Duration length) {
    this.text = text;
    this.length = length;
  }

  /** Whether the text is a duration. */
  public final boolean isValid() {
    return length != null;
  }

  /**
   * The length of time.
   *
   * @throws IllegalStateException if the text is not valid
   */
  public final Duration toDuration() {
    if (length == null) {
      throw new IllegalStateException(complaint());
    }
    return length;
  }

  /** What is wrong with the text and how to write it; empty if it is valid. */
  public final Optional<String> problem() {
    return isValid() ? Optional.empty() : Optional.of(complaint());
  }

  abstract String expectedSyntax();

  final String complaint() {
    return '"' + text + "\" is not " + expectedSyntax();
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof DurationText that
        && getClass() == that.getClass()
        && identity().equals(that.identity());
  }

  @Override
  public final int hashCode() {
    return identity().hashCode();
  }

  /** The text in a manifest. */
  @Override
  @JsonValue
  public final String toString() {
    return text;
  }

  private Object identity() {
    return length == null ? text : length;
  }
}
