package io.nodekeel.scheduling.validation;

import com.google.auto.value.AutoValue;

/** One error or warning. Immutable. */
@AutoValue
public abstract class Problem {
  Problem() {}

  static Problem of(FieldPath path, String message) {
    return new AutoValue_Problem(path, message);
  }

  /** The field at fault, which may be one that is missing. */
  public abstract FieldPath path();

  /** What is wrong, for people. The wording may change between releases. */
  public abstract String message();

  /** The path and the message. */
  @Override
  public final String toString() {
    return path().segments().isEmpty() ? message() : path() + ": " + message();
  }
}
