package io.nodekeel.engine;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.List;
import java.util.Set;

/** Nodes and pods for tests. */
final class Shapes {
  static final NodeShape G8 = node(96, 1000, 8);
  static final NodeShape G4 = node(48, 400, 4);
  static final NodeShape G1 = node(8, 32, 1);
  static final NodeShape C16 = node(16, 64, 0);

  private Shapes() {}

  static NodeShape node(long cpus, long memoryGib, int gpus) {
    return NodeShape.builder(Resources.ofMib(cpus * 1000, memoryGib << 10)).gpus(gpus).build();
  }

  static NodeShape labelled(NodeShape shape, String key, String value) {
    return shape.toBuilder().label(key, value).build();
  }

  static PodShape cpus(long cpus) {
    return PodShape.of(Resources.ofMib(cpus * 1000, 1024), GpuRequest.NONE);
  }

  static PodShape gpus(int gpus) {
    return using(GpuRequest.whole(gpus));
  }

  static PodShape using(GpuRequest gpus) {
    return PodShape.of(Resources.ofMib(1000, 1024), gpus);
  }

  static PodShape selecting(PodShape shape, String key, String value) {
    return shape.withSelector(NodeSelector.allOf(List.of(LabelRequirement.in(key, value))));
  }

  static Pod.Builder pod(String id, PodShape shape) {
    return Pod.builder(id, shape);
  }

  static PodShape spread(PodShape shape, String tag, String key, int maxSkew) {
    return shape
        .withTags(Set.of(tag))
        .withNeighborRules(
            List.of(new NeighborRule.Spread(tag, key, maxSkew, 1, NodeSelector.ANY, false)));
  }
}
