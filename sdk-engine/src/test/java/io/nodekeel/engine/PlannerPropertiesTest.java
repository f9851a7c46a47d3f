package io.nodekeel.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CapacityType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;

/** What holds of every plan, checked with arithmetic that shares nothing with the planner. */
@PropertyDefaults(tries = 400)
class PlannerPropertiesTest {
  private static final String SEED = "20300101";

  @Provide
  Arbitrary<String> policies() {
    return Arbitraries.of(Policies.names());
  }

  @Property(seed = SEED)
  void noNodeIsOverfilledAndNoPodIsPlacedTwice(
      @ForAll long seed, @ForAll("policies") String policy) {
    World world = new RandomCluster(seed, policy).world;
    ScalingPlan plan = world.plan();

    assertThat(plan.assignments())
        .extracting(assignment -> assignment.pod().id())
        .doesNotHaveDuplicates();
    plan.assignments().stream()
        .collect(Collectors.groupingBy(Assignment::target))
        .forEach(
            (target, assignments) -> {
              NodeShape shape = shapeOf(target, world);
              List<Pod> pods =
                  new ArrayList<>(
                      target instanceof Assignment.ExistingNode node
                          ? world.cluster.nodes.get(node.name()).pods()
                          : List.of());
              assignments.forEach(
                  assignment ->
                      pods.add(assignment.pod().toBuilder().devices(assignment.devices()).build()));

              assertThat(assignments)
                  .allMatch(assignment -> shape.admits(assignment.pod().shape()));
              assertFits(pods, shape);
            });
  }

  @Property(seed = SEED)
  void everyNodeBoughtHasAPodAndEverythingHasAReason(
      @ForAll long seed, @ForAll("policies") String policy) {
    World world = new RandomCluster(seed, policy).world;
    ScalingPlan plan = world.plan();

    Map<String, Integer> used = new HashMap<>();
    plan.assignments().stream()
        .map(Assignment::target)
        .distinct()
        .forEach(
            target -> {
              if (target instanceof Assignment.NewNode slot) {
                used.merge(slot.groupId(), 1, Integer::sum);
              }
            });
    assertThat(World.increases(plan)).isEqualTo(used);
    assertThat(plan.waitingPods()).hasSameSizeAs(world.cluster.pending);
    assertThat(plan.keptNodes()).hasSize(world.cluster.nodes.size() - removed(plan).size());
    assertThat(Iterables.concat(plan.waitingPods().values(), plan.keptNodes().values()))
        .allSatisfy(reason -> assertThat(reason.code()).isNotEqualTo(Reason.Code.OTHER))
        .allSatisfy(reason -> assertThat(reason.message()).endsWith("."));
  }

  @Property(seed = SEED)
  void gangsAreWholeInOneZoneAndOffSpot(@ForAll long seed) {
    World world = new RandomCluster(seed, Policies.DEFAULT).world;
    PassResult result = world.autoscaler().plan();

    result.plan().assignments().stream()
        .filter(assignment -> assignment.pod().gang().isPresent())
        .collect(Collectors.groupingBy(assignment -> assignment.pod().gang().orElseThrow()))
        .forEach(
            (gang, members) -> {
              assertThat(members).hasSize(gang.requiredSets().get(Gang.DEFAULT_POD_SET));
              assertThat(
                      members.stream()
                          .map(
                              member ->
                                  shapeOf(member.target(), world).labels().get(NodeLabels.ZONE))
                          .distinct())
                  .hasSize(1);
              assertThat(members)
                  .noneMatch(
                      member ->
                          result
                                  .snapshot()
                                  .groups()
                                  .get(groupOf(member.target()))
                                  .state()
                                  .capacityType()
                              == CapacityType.SPOT);
            });
  }

  @Property(seed = SEED)
  void noQueueIsPlannedBeyondItsLimit(@ForAll long seed) {
    RandomCluster cluster = new RandomCluster(seed, Policies.DEFAULT);

    long planned =
        cluster.world.plan().assignments().stream()
            .filter(assignment -> assignment.pod().queue().isPresent())
            .mapToLong(
                assignment ->
                    (long) assignment.devices().size() * assignment.pod().shape().gpus().shareOf(0))
            .sum();

    assertThat(planned).isLessThanOrEqualTo((long) cluster.queueGpus * GpuRequest.WHOLE);
  }

  @Property(seed = SEED)
  void aPodWaitsOnlyIfNoGroupThatSuitsItCanGrow(@ForAll long seed) {
    World world = new RandomCluster(seed, Policies.DEFAULT).world.set("limits.max-nodes", 1000);
    world.groups.forEach(group -> group.bounds(0, 100));
    ScalingPlan plan = world.plan();

    for (Pod pod : world.cluster.pending) {
      boolean suited =
          world.groups.stream()
              .anyMatch(
                  group -> group.shape.admits(pod.shape()) && fitsAlone(pod.shape(), group.shape));
      if (pod.gang().isEmpty() && pod.queue().isEmpty()) {
        assertThat(plan.assignments().stream().anyMatch(assignment -> assignment.pod().equals(pod)))
            .as("%s", pod)
            .isEqualTo(suited);
      }
    }
  }

  @Property(seed = SEED)
  void nothingMoreIsBoughtWhileTheNodesBoot(@ForAll long seed) {
    World world =
        new RandomCluster(seed, Policies.DEFAULT).world.set("group-defaults.unneeded-time", "1h");
    world.step();
    world.decisions.clear();

    world.runMinutes(2);

    assertThat(world.decisions(Decision.Kind.GROW)).isEmpty();
  }

  @Property(seed = SEED)
  void noNodeIsBothRemovedAndCountedOn(@ForAll long seed) {
    ScalingPlan plan = new RandomCluster(seed, Policies.DEFAULT).world.plan();

    assertThat(removed(plan))
        .noneMatch(
            name ->
                plan.assignments().stream()
                    .anyMatch(
                        assignment ->
                            assignment.target().equals(new Assignment.ExistingNode(name))));
  }

  @Property(seed = SEED)
  void theSameInputGivesTheSamePlan(@ForAll long seed, @ForAll("policies") String policy) {
    ScalingPlan one = new RandomCluster(seed, policy).world.plan();
    ScalingPlan other = new RandomCluster(seed, policy).world.plan();

    assertThat(other.actions()).isEqualTo(one.actions());
    assertThat(other.assignments()).hasToString(one.assignments().toString());
  }

  private static void assertFits(List<Pod> pods, NodeShape node) {
    long[] devices = new long[node.gpus()];
    for (Pod pod : pods) {
      assertThat(pod.devices()).doesNotHaveDuplicates().hasSize(pod.shape().gpus().devices());
      pod.devices().forEach(device -> devices[device] += pod.shape().gpus().shareOf(0));
    }
    assertThat(Arrays.stream(devices)).allMatch(share -> share <= GpuRequest.WHOLE);
    assertThat(pods).hasSizeLessThanOrEqualTo(node.maxPods());
    assertThat(pods.stream().mapToLong(pod -> pod.shape().requests().cpuMillis()).sum())
        .isLessThanOrEqualTo(node.allocatable().cpuMillis());
    assertThat(pods.stream().mapToLong(pod -> pod.shape().requests().memoryBytes()).sum())
        .isLessThanOrEqualTo(node.allocatable().memoryBytes());
  }

  private static boolean fitsAlone(PodShape pod, NodeShape node) {
    return pod.gpus().devices() <= node.gpus()
        && pod.requests().cpuMillis() <= node.allocatable().cpuMillis()
        && pod.requests().memoryBytes() <= node.allocatable().memoryBytes();
  }

  private static List<String> removed(ScalingPlan plan) {
    return plan.actions().stream()
        .filter(Action.Remove.class::isInstance)
        .map(action -> ((Action.Remove) action).nodeName())
        .toList();
  }

  private static String groupOf(Assignment.Target target) {
    return target instanceof Assignment.NewNode slot
        ? slot.groupId()
        : ((Assignment.ExistingNode) target).name().replaceFirst("-.*", "");
  }

  private static NodeShape shapeOf(Assignment.Target target, World world) {
    return world.groups.stream()
        .filter(group -> group.id().equals(groupOf(target)))
        .findFirst()
        .orElseThrow()
        .shape;
  }
}
