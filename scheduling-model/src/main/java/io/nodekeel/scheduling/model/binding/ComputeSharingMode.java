package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;

/** How the pods on one shared GPU divide its compute. */
public final class ComputeSharingMode extends OpenEnum {
  /** They take turns. */
  public static final ComputeSharingMode TIME_SLICING = of("time-slicing");

  /** They share the multiprocessors. */
  public static final ComputeSharingMode SM_SHARING = of("sm-sharing");

  private static final ImmutableSet<ComputeSharingMode> KNOWN =
      ImmutableSet.of(TIME_SLICING, SM_SHARING);

  private ComputeSharingMode(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ComputeSharingMode of(String value) {
    return new ComputeSharingMode(value);
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
