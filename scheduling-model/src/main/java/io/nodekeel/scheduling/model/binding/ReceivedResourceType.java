package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;

/** The form in which a pod received GPUs. */
public final class ReceivedResourceType extends OpenEnum {
  /** Whole devices, or none. */
  public static final ReceivedResourceType REGULAR = of("Regular");

  /** A part of shared devices. */
  public static final ReceivedResourceType FRACTION = of("Fraction");

  /** MIG instances. */
  public static final ReceivedResourceType MIG_INSTANCE = of("MigInstance");

  private static final ImmutableSet<ReceivedResourceType> KNOWN =
      ImmutableSet.of(REGULAR, FRACTION, MIG_INSTANCE);

  private ReceivedResourceType(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static ReceivedResourceType of(String value) {
    return new ReceivedResourceType(value);
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
