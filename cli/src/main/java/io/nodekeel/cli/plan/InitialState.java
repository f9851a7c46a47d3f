package io.nodekeel.cli.plan;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Brake;

/**
 * What a running autoscaler knows beyond the cluster's objects, for a plan to start from.
 *
 * @param store a copy of its timers and backoffs
 * @param sizes each group's target size, which counts nodes that are on their way
 */
public record InitialState(StateStore store, Brake brake, ImmutableMap<String, Integer> sizes) {
  /** For an autoscaler that starts now. */
  public static InitialState fresh() {
    return new InitialState(StateStore.inMemory(), Brake.RELEASED, ImmutableMap.of());
  }
}
