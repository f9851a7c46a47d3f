package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.node;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** What is bought for pods that kube-scheduler will not place as planned. */
class SpreadPurchaseTest {
  private static final PodShape WEB = PodShape.of(Resources.ofMib(4000, 1024), GpuRequest.NONE);
  private static final PodShape MODEL =
      PodShape.of(Resources.ofMib(4000, 1024), GpuRequest.whole(1));

  private final World world = new World();

  /**
   * Each GPU node has room for one pod of each kind. But the older pods would fill the first half
   * of these nodes, whose GPUs would then have to be bought again.
   */
  @Test
  void olderPodsWithoutGpusGetNodesOfTheirOwn() {
    burst(pod -> pod.scoring(Pod.Scoring.SPREAD).steerable(true));

    assertThat(world.increases()).containsEntry("gpu", 40).containsKey("cpu");
  }

  @Test
  void theLooserPurchaseIsKeptWhileItsNodesBoot() {
    burst(pod -> pod.scoring(Pod.Scoring.SPREAD));
    Map<String, Integer> first = world.increases();

    world.runMinutes(5);

    world.groups.forEach(group -> assertThat(group.target).isEqualTo(first.get(group.id())));
  }

  @Test
  void steeredPodsKeepTheTightestPacking() {
    world.set("steer-scheduler", true);
    burst(pod -> pod.scoring(Pod.Scoring.SPREAD).steerable(true));

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 40));
  }

  @Test
  void soDoThePodsOfAPackingScheduler() {
    burst(pod -> pod);

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 40));
  }

  @Test
  void soDoPodsThatComeInAnOrderWhichFillsTheNodes() {
    addGroups();
    for (int i = 0; i < 40; i++) {
      world.pend(1, WEB, pod -> pod.scoring(Pod.Scoring.SPREAD));
      world.pend(1, MODEL, pod -> pod.scoring(Pod.Scoring.SPREAD));
    }

    assertThat(world.increases()).isEqualTo(Map.of("gpu", 40));
  }

  private void burst(UnaryOperator<Pod.Builder> details) {
    addGroups();
    world.pend(40, WEB, details);
    world.pend(40, MODEL, details);
  }

  private void addGroups() {
    world.group("gpu", node(8, 32, 1)).bounds(0, 100).price(3);
    world.group("cpu", node(8, 32, 0)).bounds(0, 100).price(0.3);
  }
}
