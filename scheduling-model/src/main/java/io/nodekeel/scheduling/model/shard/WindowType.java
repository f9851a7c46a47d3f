package io.nodekeel.scheduling.model.shard;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;

/** How past usage is cut into windows. */
public final class WindowType extends OpenEnum {
  /** The window always ends now. */
  public static final WindowType SLIDING = of("sliding");

  /** Windows of a fixed size follow each other from a start time. */
  public static final WindowType TUMBLING = of("tumbling");

  /** A cron expression starts each window. */
  public static final WindowType CRON = of("cron");

  private static final ImmutableSet<WindowType> KNOWN = ImmutableSet.of(SLIDING, TUMBLING, CRON);

  private WindowType(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static WindowType of(String value) {
    return new WindowType(value);
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
