package io.nodekeel.engine.internal.node;

import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.growth.RegisteredNodes;
import java.time.Instant;

/**
 * Growth that has to be ready before a node is drained.
 *
 * @param arrivedCount the value of {@link ManagedGroup#arrivedCount} once this growth and all
 *     earlier growth is ready
 */
record AwaitedGrowth(ManagedGroup group, Instant since, long arrivedCount) {
  AwaitedGrowth(ManagedGroup group, RegisteredNodes nodes, Instant now) {
    this(group, now, group.arrivedCount() + group.upcoming(nodes));
  }

  boolean isReady() {
    return group.arrivedCount() >= arrivedCount;
  }

  boolean hasFailed(RegisteredNodes nodes) {
    return !isReady() && (group.hasLostGrowthSince(since) || group.upcoming(nodes) == 0);
  }
}
