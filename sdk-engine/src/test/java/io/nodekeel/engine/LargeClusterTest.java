package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.internal.placement.Fleet;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Effort is bounded, and no node is overlooked for it. */
class LargeClusterTest {
  private static final int NODES = 1_500;
  private static final int PODS_PER_NODE = 100;

  private final World world =
      new World()
          .set("scale-down.headroom", false)
          .set("scale-down.replace", false)
          .set("scale-up.batch-delay", "0s")
          .set("value.eviction", 0);
  private final FakeGroup group =
      world.group("a", node(400, 4_000, 0).toBuilder().maxPods(400).build()).bounds(0, 2 * NODES);

  @Test
  void theSearchForSavingsGoesOnWhereItStoppedAndKeepsWhatItFound() {
    fillToAQuarter();

    ScalingPlan plan = world.step().plan();
    assertThat(unsearched(plan)).isPositive();
    long first = unneeded(plan);

    long earlier = first;
    for (int pass = 0; pass < 6; pass++) {
      long found = unneeded(world.runSeconds(5).plan());
      assertThat(found).isGreaterThanOrEqualTo(earlier - 10);
      earlier = found;
    }

    assertThat(unsearched(world.step().plan())).isZero();
    assertThat(earlier).isGreaterThan(first).isBetween(NODES * 3L / 4 - 20, NODES * 3L / 4);
    assertThat(world.cluster.evicted).isEmpty();
  }

  @Test
  void nodesThatWereFoundInPartsGoOnTime() {
    fillToAQuarter();
    world.step();
    world.runSeconds(5);

    world.now = world.now.plus(Duration.ofMinutes(10));

    assertThat(world.step().plan().actions())
        .isNotEmpty()
        .allMatch(Action.Remove.class::isInstance);
  }

  @Test
  void aPurchaseDoesNotWaitForTheSearch() {
    fillToAQuarter();
    long alone = unneeded(world.plan());
    world.pend(1, cpus(399));

    ScalingPlan plan = world.plan();

    assertThat(World.increases(plan)).containsExactly(Map.entry("a", 1));
    assertThat(unneeded(plan)).isPositive().isLessThan(alone / 10);
  }

  @Test
  void anInterruptEndsPlanning() {
    ScalingPolicy usual = Policies.create(Policies.DEFAULT, Settings.EMPTY);
    world.policy =
        (snapshot, context) -> {
          Thread.currentThread().interrupt();
          try {
            return usual.plan(snapshot, context);
          } finally {
            Thread.interrupted();
          }
        };
    world.pend(1, cpus(1));

    assertReason(world.step().skipped().orElseThrow(), Reason.Code.POLICY_FAILED, "interrupted");
  }

  @Test
  void theIndexFindsTheNodeThatAScanWould() {
    Random random = new Random(1);
    NodeShape shape = node(64, 256, 8);
    FakeGroup mixed = world.group("b", shape).bounds(0, 200);
    Map<String, long[]> free = new LinkedHashMap<>();
    for (int i = 0; i < 200; i++) {
      free.put(mixed.addNode(), new long[] {64_000, 256 << 10, 8});
    }
    List<Pod> pods =
        IntStream.range(0, 1_500)
            .mapToObj(
                i ->
                    pod(
                            "p" + i,
                            PodShape.of(
                                Resources.ofMib(
                                    random.nextInt(1, 20_000), random.nextInt(1, 80_000)),
                                i % 2 == 0 ? GpuRequest.NONE : GpuRequest.whole(1 + i % 3)))
                        .build())
            .toList();
    Fleet fleet = new Fleet(world.step().snapshot());

    for (Pod pod : pods) {
      long[] wanted = {
        pod.shape().requests().cpuMillis(),
        pod.shape().requests().memoryBytes() >> 20,
        pod.shape().gpus().devices()
      };
      Optional<String> tightest =
          free.keySet().stream()
              .filter(name -> IntStream.range(0, 3).allMatch(i -> free.get(name)[i] >= wanted[i]))
              .min(Comparator.comparingLong(name -> free.get(name)[wanted[2] > 0 ? 2 : 0]));
      int mark = fleet.mark();
      fleet.placeTightest(pod, bin -> true);
      fleet.rollBack(mark);

      assertThat(
              fleet.placeTightest(pod, bin -> true)
                  ? Optional.of(Iterables.getLast(fleet.placements()).bin().name())
                  : Optional.empty())
          .isEqualTo(tightest);
      tightest.ifPresent(name -> Arrays.setAll(free.get(name), i -> free.get(name)[i] - wanted[i]));
    }
    assertThat(fleet.placements()).hasSizeBetween(500, 1_499);
  }

  @Test
  void thousandsOfDistinctPodsAreAllPackedTightly() {
    Random random = new Random(1);
    world.groups.clear();
    for (int cpus = 20; cpus < 40; cpus++) {
      world.group("c" + cpus, node(cpus, 4L * cpus, 0)).price(cpus).bounds(0, 1_000);
    }
    long cpuMillis = 0;
    for (int i = 0; i < 2_000; i++) {
      int wanted = random.nextInt(100, 4_000);
      cpuMillis += wanted;
      world.pend(
          1, PodShape.of(Resources.ofMib(wanted, random.nextInt(128, 12_000)), GpuRequest.NONE));
    }

    ScalingPlan plan = world.plan();

    assertThat(plan.assignments()).hasSize(2_000);
    assertThat(
            World.increases(plan).entrySet().stream()
                .mapToDouble(
                    bought -> Integer.parseInt(bought.getKey().substring(1)) * bought.getValue())
                .sum())
        .isLessThan(1.02 * cpuMillis / 1_000);
  }

  /** Neighbours differ in shape, so that each pod takes a search of its own. */
  private void fillToAQuarter() {
    List<PodShape> shapes =
        List.of(
            PodShape.of(Resources.ofMib(1_000, 1), GpuRequest.NONE),
            PodShape.of(Resources.ofMib(1_000, 2), GpuRequest.NONE));
    for (int i = 0; i < NODES; i++) {
      String prefix = i + "-";
      group.addNode(
          IntStream.range(0, PODS_PER_NODE)
              .mapToObj(k -> pod(prefix + k, shapes.get(k % 2)))
              .toArray(Pod.Builder[]::new));
    }
  }

  private static long unneeded(ScalingPlan plan) {
    return count(plan, Reason.Code.UNNEEDED_TOO_BRIEFLY);
  }

  private static long unsearched(ScalingPlan plan) {
    return count(plan, Reason.Code.OTHER);
  }

  private static long count(ScalingPlan plan, Reason.Code code) {
    return plan.keptNodes().values().stream().filter(reason -> reason.code() == code).count();
  }
}
