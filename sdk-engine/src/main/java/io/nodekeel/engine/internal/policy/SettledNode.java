package io.nodekeel.engine.internal.policy;

import io.nodekeel.engine.internal.placement.Bin;

/**
 * A node that could be replaced.
 *
 * @param waste what it costs beyond what its pods should, per hour
 * @param settledHours how long it has been as it is
 */
record SettledNode(Bin bin, double cost, double waste, double settledHours) {
  String name() {
    return bin.name();
  }

  boolean hasGpus() {
    return bin.room().shape().gpus() > 0;
  }
}
