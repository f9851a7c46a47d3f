package io.nodekeel.scheduling.model.podgroup;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether other work may evict a pod group. */
public final class Preemptibility extends OpenEnum {
  /** May be evicted, and may exceed its queue's quota. */
  public static final Preemptibility PREEMPTIBLE = of("preemptible");

  /** Is never evicted for other work, and must fit in its queue's quota. */
  public static final Preemptibility NON_PREEMPTIBLE = of("non-preemptible");

  /** The minimum is non-preemptible and the rest is preemptible. Needs API v0.1.4. */
  public static final Preemptibility SEMI_PREEMPTIBLE = of("semi-preemptible");

  /** The lowest priority at which a group that states nothing is non-preemptible. */
  public static final int NON_PREEMPTIBLE_PRIORITY = 100;

  private static final ImmutableSet<Preemptibility> KNOWN =
      ImmutableSet.of(PREEMPTIBLE, NON_PREEMPTIBLE, SEMI_PREEMPTIBLE);

  private Preemptibility(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Preemptibility of(String value) {
    return new Preemptibility(value);
  }

  /**
   * Parses the value of a label or field strictly. The empty string means that none is stated.
   *
   * @throws IllegalArgumentException if the value is not a known one
   */
  public static Optional<Preemptibility> parse(String value) {
    if (value.isEmpty()) {
      return Optional.empty();
    }
    Preemptibility parsed = of(value);
    checkArgument(parsed.isKnown(), "preemptibility \"%s\" is not one of %s", value, KNOWN);
    return Optional.of(parsed);
  }

  /**
   * What applies to a group: the stated value if it is a known one, otherwise what its priority
   * implies.
   */
  public static Preemptibility calculate(@Nullable Preemptibility stated, int priority) {
    if (stated != null && stated.isKnown()) {
      return stated;
    }
    return priority < NON_PREEMPTIBLE_PRIORITY ? PREEMPTIBLE : NON_PREEMPTIBLE;
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
