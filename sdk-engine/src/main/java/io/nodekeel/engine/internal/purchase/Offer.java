package io.nodekeel.engine.internal.purchase;

import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Room;

/**
 * A kind of node that can be bought.
 *
 * @param cost its price, or an estimate on the same scale
 * @param tier offers of a lower tier are used up before any of a higher one
 * @param gpuPodsOnly whether a node is bought only if a pod with GPUs goes on it
 */
public record Offer(GroupView group, Room empty, double cost, int tier, boolean gpuPodsOnly) {
  /** Whether a node may be bought for such a pod alone. */
  public boolean mayBeBoughtFor(PodShape pod) {
    return !gpuPodsOnly || empty.givesGpuTo(pod);
  }

  public Offer withTier(int other) {
    return new Offer(group, empty, cost, other, gpuPodsOnly);
  }
}
