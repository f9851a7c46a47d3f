package io.nodekeel.engine;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Preference;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CapacityType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;

/** What Spot wishes, hints, preferences and balance may and may not change in any plan. */
@PropertyDefaults(tries = 200)
class PurchasePropertiesTest {
  private static final String SEED = "20300101";

  @Property(seed = SEED)
  void noPodThatForbidsSpotIsPlannedOnIt(@ForAll long seed) {
    World world = new RandomCluster(seed, Policies.DEFAULT).world;
    Random random = new Random(seed);
    world.set("scale-up.balance-similar-groups", random.nextBoolean());
    addHints(world, random);
    world.cluster.pending.replaceAll(
        pod ->
            preferring(pod, random)
                .spot(List.of(Pod.Spot.values()).get(random.nextInt(3)))
                .mobility(random.nextBoolean() ? Pod.Mobility.MOVABLE : Pod.Mobility.PROTECTED)
                .build());

    PassResult result = world.autoscaler().plan();

    assertThat(result.skipped()).isEmpty();
    assertThat(result.refusals()).isEmpty();
    assertThat(result.plan().waitingPods()).hasSameSizeAs(world.cluster.pending);
    for (Assignment assignment : result.plan().assignments()) {
      String group =
          assignment.target() instanceof Assignment.NewNode node
              ? node.groupId()
              : ((Assignment.ExistingNode) assignment.target()).name().replaceFirst("-.*", "");
      if (result.snapshot().groups().get(group).state().capacityType() == CapacityType.SPOT) {
        assertThat(assignment.pod().spot()).isNotEqualTo(Pod.Spot.FORBIDDEN);
      }
    }
  }

  @Property(seed = SEED)
  void tieBreakersServeTheSamePodsForAtMostFivePercentMore(@ForAll long seed) {
    World world = oneBatch(seed);
    Random random = new Random(seed);
    Map<String, Double> prices = new HashMap<>();
    for (FakeGroup group : world.groups) {
      prices.put(group.id(), Math.max(1, group.shape.gpus()) * (1 + 0.08 * random.nextDouble()));
      group.price(prices.get(group.id())).with(state -> state.capacityType(CapacityType.ON_DEMAND));
    }
    ScalingPlan plain = world.plan();

    world.set("scale-up.balance-similar-groups", true).crash();
    world.cluster.pending.replaceAll(pod -> preferring(pod, random).build());
    ScalingPlan decided = world.plan();

    assertThat(podsOf(decided)).isEqualTo(podsOf(plain));
    assertThat(cost(decided, prices)).isLessThanOrEqualTo(cost(plain, prices) * 1.05 + 1e-9);
  }

  @Property(seed = SEED)
  void noHintMakesAPodWait(@ForAll long seed) {
    World world = oneBatch(seed).set("limits.max-nodes", 1000);
    world.groups.forEach(group -> group.bounds(0, 100));
    Set<String> served = podsOf(world.plan());

    addHints(world, new Random(seed));
    world.crash();

    assertThat(podsOf(world.plan())).isEqualTo(served);
  }

  /** All of its pods are bought for together. */
  private static World oneBatch(long seed) {
    World world = new RandomCluster(seed, Policies.DEFAULT).world.set("scale-down.replace", false);
    world.cluster.pending.replaceAll(
        pod -> Pod.builder(pod.id(), pod.shape()).createdAt(pod.createdAt()).build());
    return world;
  }

  private static void addHints(World world, Random random) {
    for (FakeGroup group : world.groups) {
      int hint = random.nextInt(4);
      group.with(state -> hint == 3 ? state : state.capacityHint(hint));
    }
  }

  private static Pod.Builder preferring(Pod pod, Random random) {
    List<Preference> kinds =
        List.of(
            Preference.of(
                5, NodeSelector.allOf(List.of(LabelRequirement.in(NodeLabels.ZONE, "z1")))),
            Preference.of(3, new NeighborRule.Near("t0", NodeLabels.ZONE)),
            Preference.of(9, new NeighborRule.Apart("t1", NodeLabels.HOSTNAME)),
            Preference.of(
                1, new NeighborRule.Spread("t0", NodeLabels.ZONE, 1, 1, NodeSelector.ANY, false)));
    return pod.toBuilder()
        .preferenceTags(Set.of("t" + random.nextInt(2)))
        .preferences(kinds.stream().filter(kind -> random.nextInt(3) == 0).toList());
  }

  private static Set<String> podsOf(ScalingPlan plan) {
    return plan.assignments().stream().map(each -> each.pod().id()).collect(toImmutableSet());
  }

  private static double cost(ScalingPlan plan, Map<String, Double> prices) {
    return World.increases(plan).entrySet().stream()
        .mapToDouble(grown -> grown.getValue() * prices.get(grown.getKey()))
        .sum();
  }
}
