package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.using;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cluster Autoscaler's price expander. The rest of the policy is {@code classic}. */
class ClassicPricePolicyTest {
  private final World world = new World().set("policy", Policies.CLASSIC_PRICE);

  @Test
  void buysTheCheapestGpuNodesHoweverMuchOfThemIsIdle() {
    world.group("snug", node(2, 2, 1)).price(3);
    world.group("roomy", G4).price(5);
    world.pend(1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("snug", 1));

    world.pend(1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("roomy", 1));
  }

  @Test
  void keepsPodsWithoutGpusOffGpuNodesEvenIfThoseAreCheaper() {
    world.group("gpu", G1).price(1);
    world.group("cpu", C16).price(10);
    world.pend(1, cpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("cpu", 1));
  }

  @ParameterizedTest
  @CsvSource({
    "0,1", "2,1", "3,2", "6,2", "7,4", "20,4", "21,8", "60,8", "61,16", "200,16", "201,32"
  })
  void prefersLargerNodesInALargerCluster(int clusterSize, int preferredCpus) {
    FakeGroup full = world.group("full", C16).bounds(clusterSize, clusterSize);
    for (int i = 0; i < clusterSize; i++) {
      full.addNode(pod("x" + i, cpus(16)));
    }
    for (int cpus = 1; cpus <= 64; cpus *= 2) {
      world.group("c" + cpus, node(cpus, 4, 0)).price(1);
    }
    world.pend(1, cpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("c" + preferredCpus, 1));
  }

  @Test
  void thePreferredSizeGivesWayToPriceInALargeOrder() {
    world.group("small", node(2, 8, 0)).price(1).bounds(0, 1000);
    world.group("large", C16).price(7).bounds(0, 1000);
    world.pend(16, cpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("small", 8));

    world.pend(49 * 16, cpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("large", 50));
  }

  /** The four small pods together are worth about a quarter of the large one. */
  @ParameterizedTest
  @CsvSource({"3,two", "5,one"})
  void valuesAFractionAsThatShareOfAGpu(double priceOfTwo, String chosen) {
    world.group("one", node(4, 64, 1)).price(1).bounds(0, 1);
    world.group("two", node(2, 64, 2)).price(priceOfTwo).bounds(0, 1);
    world.pend(4, using(GpuRequest.fraction(0.1)));
    world.pend(1, PodShape.of(Resources.ofMib(2000, 1024), GpuRequest.whole(2)));

    assertThat(world.increases()).isEqualTo(Map.of(chosen, 1));
  }

  @Test
  void aFreeGroupComesFirstAndOneWithoutAPriceLast() {
    world.group("unpriced", node(2, 2, 1));
    world.group("paid", G1).price(9).bounds(0, 1);
    world.group("reserved", G1).price(0).bounds(0, 1);
    world.pend(3, gpus(1));

    world.runSeconds(5);

    assertThat(world.decisions(Decision.Kind.GROW))
        .extracting(Decision::subject)
        .containsExactly("reserved", "paid", "unpriced");
  }

  @Test
  void choosesTheLeastWasteIfNothingHasAPrice() {
    world.group("roomy", G4);
    world.group("snug", G1);
    world.pend(1, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("snug", 1));
  }
}
