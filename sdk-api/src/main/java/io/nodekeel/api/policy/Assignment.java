package io.nodekeel.api.policy;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;

/**
 * Where a plan expects a pending pod to fit. The scheduler is not told, and may choose otherwise.
 *
 * @param devices the GPUs that the pod would use, counted from 0
 */
public record Assignment(Pod pod, Target target, ImmutableList<Integer> devices) {
  /** A node that exists or will. */
  public sealed interface Target {}

  /** A node that has registered. */
  public record ExistingNode(String name) implements Target {}

  /**
   * A node that is on its way or that the plan buys.
   *
   * @param index from 0; those below the group's {@link GroupView#upcoming} are on their way
   */
  public record NewNode(String groupId, int index) implements Target {}
}
