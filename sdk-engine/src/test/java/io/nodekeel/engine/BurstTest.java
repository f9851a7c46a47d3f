package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.using;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large, mixed bursts. */
class BurstTest {
  private final World world = new World();

  /** Pods cut from full nodes fit that many again, which is the optimum. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void podsCutFromFullNodesArePackedOntoAboutAsMany(long seed) {
    world.group("a", node(64, 1000, 0)).bounds(0, 1000);
    Random random = new Random(seed);
    for (int node = 0; node < 200; node++) {
      int first = 17 + random.nextInt(12);
      int second = 17 + random.nextInt(6);
      Stream.of(first, second, 64 - first - second).forEach(size -> world.pend(1, cpus(size)));
    }

    assertThat(world.increases().get("a")).isBetween(200, 202);
  }

  @Test
  void nothingMoreIsBoughtWhileATightPackingOfGpuSharesBoots() {
    FakeGroup group = world.group("a", G8).bounds(0, 1000);
    Random random = new Random(1);
    for (int pod = 0; pod < 1500; pod++) {
      world.pend(1, using(GpuRequest.fraction((15 + random.nextInt(50)) / 100.0)));
    }

    PassResult later = world.runMinutes(2);

    assertThat(group.resizes).hasSize(1);
    assertThat(later.plan().assignments()).hasSize(1500);
  }
}
