package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.spread;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudError;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cloud's advice orders groups, and forbids nothing. */
class CapacityHintTest {
  private final World world = new World();
  private int hint = 2;
  private final FakeGroup cheap =
      world
          .group("cheap", labelled(G1, NodeLabels.ZONE, "a"))
          .price(1)
          .with(state -> state.capacityHint(hint));
  private final FakeGroup dear = world.group("dear", labelled(G1, NodeLabels.ZONE, "b")).price(2);

  @ParameterizedTest
  @CsvSource({
    "9, 10, 5, 0",
    "5, 10, 5, 0",
    "2, 10, 2, 3",
    "0, 10, 0, 5",
    "2, 1, 4, 1",
    "0, 0, 5, 0"
  })
  void whatIsPromisedComesFirstAndTheRestOfThatGroupLast(
      int promised, int dearMaximum, int fromCheap, int fromDear) {
    hint = promised;
    dear.bounds(0, dearMaximum);
    for (PodShape shape : List.of(gpus(1), spread(gpus(1), "web", NodeLabels.HOSTNAME, 1))) {
      world.cluster.pending.clear();
      world.pend(5, shape);

      assertThat(world.increases())
          .isEqualTo(
              Maps.filterValues(Map.of("cheap", fromCheap, "dear", fromDear), count -> count > 0));
    }
  }

  @Test
  void theReasonsSaySo() {
    dear.bounds(0, 1);
    world.pend(5, gpus(1));

    world.step();

    assertThat(world.decisions(Decision.Kind.GROW))
        .map(grow -> grow.reason().message())
        .satisfiesExactly(
            first -> assertThat(first).contains("advice promises only 2 nodes of this group"),
            second ->
                assertThat(second)
                    .contains(
                        "Group cheap is passed over, since the cloud's advice promises only 2 nodes"));
  }

  @ParameterizedTest
  @CsvSource({"2, 10, cheap", "3, 10, dear", "3, 0, cheap"})
  void aGangGoesWhereAllOfItIsPromised(int size, int dearMaximum, String group) {
    dear.bounds(0, dearMaximum);
    world.pendGang(Gang.of("train", size), size, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of(group, size));
  }

  @Test
  void aGroupThatHasFailedComesAfterOneThatPromisesNothing() {
    hint = 0;
    dear.beforeChange = FakeGroup.failing(CloudError.Kind.OUT_OF_CAPACITY);
    cheap.bounds(0, 0);
    world.pend(1, gpus(1));
    world.runMinutes(1);
    world.policy = (snapshot, context) -> ScalingPlan.EMPTY;
    world.autoscaler().close();
    world.crash();
    world.runMinutes(6);
    cheap.bounds(0, 10);
    world.policy = null;
    world.crash();

    assertThat(world.increases()).isEqualTo(Map.of("cheap", 1));
  }

  @Test
  void nodesOnTheirWayUseUpAdviceUntilItIsRenewed() {
    world.pend(2, gpus(1));
    world.runMinutes(1);
    world.pend(1, gpus(1));
    world.runMinutes(1);
    assertThat(List.of(cheap.target, dear.target)).containsExactly(2, 1);

    hint = 1;
    world.runMinutes(2);
    world.pend(1, gpus(1));
    world.runMinutes(1);
    assertThat(List.of(cheap.target, dear.target)).containsExactly(3, 1);
  }

  @Test
  void aChangingHintNeitherMovesAPurchaseNorCallsForAPlan() {
    AtomicInteger plans = new AtomicInteger();
    ScalingPolicy usual = Policies.create(Policies.DEFAULT, Settings.EMPTY);
    world.policy =
        (snapshot, context) -> {
          plans.incrementAndGet();
          return usual.plan(snapshot, context);
        };
    world.pend(5, gpus(1));
    world.cluster.freezeWatch();
    world.runMinutes(2);
    int before = plans.get();

    for (int next : new int[] {0, 9, 1, 7}) {
      hint = next;
      world.runMinutes(1);
      PassResult asked = world.autoscaler().plan();
      assertThat(asked.snapshot().groups().get("cheap").state().capacityHint()).hasValue(next);
      assertThat(asked.plan().actions()).isEmpty();
    }

    assertThat(plans.get() - before).as("only the plans that were asked for").isEqualTo(4);
    assertThat(List.of(cheap.target, dear.target)).containsExactly(2, 3);
  }
}
