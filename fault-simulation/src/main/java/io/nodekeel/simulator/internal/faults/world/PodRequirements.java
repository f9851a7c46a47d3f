package io.nodekeel.simulator.internal.faults.world;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.List;
import java.util.Set;

/**
 * What a pod asks of its node.
 *
 * @param device whether it asks for a network device
 * @param spreadKey the label over which the pods of its work spread evenly; empty for none
 */
public record PodRequirements(GpuRequest gpus, boolean device, String spreadKey) {
  /** Every group is declared to offer more of it than a node's pods can use. */
  public static final String DEVICE = "rdma/fabric";

  static final int DEVICES_PER_NODE = 64;

  public boolean isSpread() {
    return !spreadKey.isEmpty();
  }

  PodShape shapeOf(String work) {
    PodShape shape = PodShape.of(Resources.ofMib(1000, 1024).with(DEVICE, device ? 1 : 0), gpus);
    return isSpread()
        ? shape
            .withTags(Set.of(work))
            .withNeighborRules(
                List.of(new NeighborRule.Spread(work, spreadKey, 1, 1, NodeSelector.ANY, false)))
        : shape;
  }

  @Override
  public String toString() {
    return gpus + (device ? " and a device" : "") + (isSpread() ? ", spread by " + spreadKey : "");
  }
}
