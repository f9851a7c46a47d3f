package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.policy.ClusterSnapshot;

/** The pods that controllers have made in place of those that we evicted a moment ago. */
public record EvictionSuccessors(ImmutableSet<String> podIds) {
  public static final EvictionSuccessors NONE = new EvictionSuccessors(ImmutableSet.of());

  /** A snapshot that carries them. */
  public interface Carrier {
    EvictionSuccessors evictionSuccessors();
  }

  public static EvictionSuccessors of(ClusterSnapshot snapshot) {
    return snapshot instanceof Carrier carrier ? carrier.evictionSuccessors() : NONE;
  }
}
