package io.nodekeel.engine.internal.policy;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import java.util.List;

/**
 * A node that could be replaced, with the pods that would need room.
 *
 * @param waste what it costs beyond what those pods should, per hour
 * @param settledHours how long it has been as it is
 */
record SettledNode(Bin bin, List<Pod> pods, double cost, double waste, double settledHours) {
  String name() {
    return bin.name();
  }

  boolean hasGpus() {
    return bin.room().shape().gpus() > 0;
  }
}
