package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;

/** How far a bind request has come. */
public final class BindPhase extends OpenEnum {
  /** The binder has not finished. */
  public static final BindPhase PENDING = of("Pending");

  /** The pod is bound. */
  public static final BindPhase SUCCEEDED = of("Succeeded");

  /** The last attempt failed; there may be another. */
  public static final BindPhase FAILED = of("Failed");

  private static final ImmutableSet<BindPhase> KNOWN = ImmutableSet.of(PENDING, SUCCEEDED, FAILED);

  private BindPhase(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static BindPhase of(String value) {
    return new BindPhase(value);
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
