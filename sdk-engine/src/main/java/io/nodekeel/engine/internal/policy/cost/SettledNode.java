package io.nodekeel.engine.internal.policy.cost;

import io.nodekeel.engine.internal.placement.Bin;

/**
 * A node that could be replaced.
 *
 * @param waste what it costs beyond what its pods should, per hour
 * @param moveCost what evicting its pods is worth
 * @param settledHours how long it has been as it is
 */
public record SettledNode(
    Bin bin, double cost, double waste, double moveCost, double settledHours) {

  public String name() {
    return bin.name();
  }

  public boolean hasGpus() {
    return bin.room().shape().gpus() > 0;
  }
}
