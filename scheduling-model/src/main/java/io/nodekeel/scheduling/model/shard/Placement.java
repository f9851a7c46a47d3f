package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;

/** Whether pods are packed onto few nodes or spread over many. */
public final class Placement extends OpenEnum {
  /** The fullest node that fits goes first. */
  public static final Placement BINPACK = of("binpack");

  /** The emptiest node goes first. */
  public static final Placement SPREAD = of("spread");

  private static final ImmutableSet<Placement> KNOWN = ImmutableSet.of(BINPACK, SPREAD);

  private Placement(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Placement of(String value) {
    return new Placement(value);
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
