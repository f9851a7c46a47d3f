package io.nodekeel.engine.internal.policy.plan;

import com.google.common.collect.ImmutableClassToInstanceMap;
import io.nodekeel.api.policy.ScalingPlan;
import java.util.Optional;

/**
 * What the default policy's steps hand from one pass to the next: at most one value of each type.
 */
public record PolicyMemory(ImmutableClassToInstanceMap<Object> values) {
  /** The value of this type, if the default policy made the plan. Another may have adjusted it. */
  public static <T> Optional<T> of(ScalingPlan plan, Class<T> type) {
    return plan.memory(PolicyMemory.class).map(memory -> memory.values.getInstance(type));
  }
}
