package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.internal.billing.CostShares;
import java.util.List;
import org.junit.jupiter.api.Test;

class CostSharesTest {
  private final CostShares shares = new CostShares();

  @Test
  void podsPayForWhatTheyRequestAndTheRestIsIdle() {
    World world = new World();
    FakeGroup group = world.group("a", G8).price(16);
    group.addNode(
        pod("x", request(48, 500, GpuRequest.whole(4))).queue("research").namespace("ml"),
        pod("y", request(24, 250, GpuRequest.whole(2))).namespace("ml"));
    group.target = 2;
    world.group("unpriced", C16).addNode(pod("z", Shapes.cpus(8)).namespace("web"));

    CostShares hourly = CostShares.perHour(world.autoscaler().plan().snapshot());

    assertThat(hourly.byQueue()).containsOnlyKeys("research", CostShares.NONE);
    assertThat(hourly.byQueue().get("research")).isCloseTo(8, within(1e-9));
    assertThat(hourly.byNamespace()).containsOnlyKeys("ml");
    assertThat(hourly.byNamespace().get("ml")).isCloseTo(12, within(1e-9));
    assertThat(hourly.idle()).isCloseTo(4 + 16, within(1e-9));
    assertThat(hourly.total()).isEqualTo(32);
  }

  @Test
  void aPartOfAGpuPaysThatPart() {
    NodeShape node = NodeShape.builder(Resources.NONE).gpus(2).gpuMemoryMib(1000).build();

    shares.add(
        node,
        List.of(
            pod("x", request(0, 0, GpuRequest.fraction(0.5))).namespace("half").build(),
            pod("y", request(0, 0, GpuRequest.memoryMib(100))).namespace("tenth").build()),
        20);

    assertThat(shares.byNamespace().get("half")).isCloseTo(5, within(1e-9));
    assertThat(shares.byNamespace().get("tenth")).isCloseTo(1, within(1e-9));
    assertThat(shares.idle()).isCloseTo(14, within(1e-9));
  }

  @Test
  void migSlicesPayTheirShareOfTheSlices() {
    String slice = "nvidia.com/mig-1g.10gb";

    shares.add(
        NodeShape.builder(Resources.NONE.with(slice, 7)).build(),
        List.of(pod("x", PodShape.of(Resources.NONE.with(slice, 2), GpuRequest.NONE)).build()),
        7);

    assertThat(shares.idle()).isCloseTo(5, within(1e-9));
  }

  @Test
  void anOvercommittedNodeCostsItsPodsNoMoreThanItsPrice() {
    Pod whole = pod("x", request(16, 64, GpuRequest.NONE)).queue("q").build();

    shares.add(C16, List.of(whole, whole), 3);
    shares.add(NodeShape.builder(Resources.NONE).build(), List.of(), 1);

    assertThat(shares.byQueue().get("q")).isCloseTo(3, within(1e-9));
    assertThat(shares.idle()).isEqualTo(1);
  }

  private static PodShape request(long cpus, long memoryGib, GpuRequest gpus) {
    return PodShape.of(Resources.ofMib(cpus * 1000, memoryGib << 10), gpus);
  }
}
