package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Budgets by reason and by schedule. The world starts on a Tuesday, at 09:00 in Tokyo. */
class DisruptionBudgetsTest {
  private static final String BUDGETS = "group-defaults.disruption-budgets";

  private final World world =
      new World()
          .set("group-defaults.time-zone", "Asia/Tokyo")
          .set("group-defaults.rotation.drift", true);
  private final LivingWorld living = new LivingWorld(world);
  private final FakeGroup group = world.group("a", G8).price(8);

  @Test
  void nothingIsBoughtOrClosedForARotationOutsideItsWindow() {
    world.set(BUDGETS, "0 for rotation outside Tue 10:00-11:00");
    String node = drift(group.addNode(pod("web", gpus(7))));
    world.runMinutes(59);
    assertThat(group.resizes).isEmpty();
    assertThat(world.cluster.writes).isEmpty();
    assertReason(
        world.whyKept(node),
        Reason.Code.DISRUPTION_SCHEDULE,
        "outdated",
        "drift before 2030-01-01T01:00:00Z");

    world.runMinutes(2);

    assertThat(world.decisions(Decision.Kind.GROW))
        .extracting(Decision::time)
        .containsExactly(Instant.parse("2030-01-01T01:00:00Z"));
  }

  @Test
  void aRemovalThatHasBegunOutlastsItsWindow() {
    world.set(BUDGETS, "0 outside 09:00-09:01");
    drift(group.addNode(pod("first", gpus(8))));
    drift(group.addNode(pod("second", gpus(8))));

    living.runMinutes(20);

    assertThat(group.instances).containsOnlyKeys("a-2", "a-3");
    assertThat(living.tainted(Taint.CLOSED)).isEmpty();
  }

  @Test
  void aHeldNodeRunsOutBetweenWindows() {
    world.set(BUDGETS, "0 for rotation outside Sat 02:00-06:00");
    String next = drift(group.addNode(pod("first", gpus(1)).protectedBecause("it says so")));
    String later = drift(group.addNode(pod("second", gpus(1)).protectedBecause("it says so")));
    living.runMinutes(1);
    assertThat(living.tainted(Taint.CLOSED)).containsExactly(next);

    living.finishPodsOn(next);
    living.runMinutes(12);

    assertThat(group.instances).containsOnlyKeys(later);
    assertThat(group.resizes).isEmpty();
  }

  @Test
  void aNodeThatIsDueForTwoReasonsGoesForTheOneThatIsAllowed() {
    world.set(BUDGETS, "0 for request");
    world.cluster.edit(drift(group.addNode()), builder -> builder.replacementRequested(true));

    living.runMinutes(1);

    assertThat(world.codes(Decision.Kind.DELETE)).containsExactly(Reason.Code.NODE_DRIFTED);
  }

  @Test
  void nothingIsBoughtForAConsolidationThatIsFrozen() {
    world.set(BUDGETS, "0 for consolidation during 0 9 * * 1-5 for 3h");
    FakeGroup small = world.group("small", Shapes.G1).price(1);
    group.addNode(pod("web", gpus(1)));
    String empty = group.addNode();
    world.runMinutes(179);
    assertThat(small.resizes).isEmpty();
    assertThat(group.instances).doesNotContainKey(empty);

    world.runMinutes(12);

    assertThat(small.target).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "classic"})
  void theLeastOfTheActiveEntriesLimitsEmptyNodesToo(String policy) {
    world
        .set("policy", policy)
        .set(BUDGETS, List.of("50%", "2 for empty", "0 during Sun 00:00-24:00"));
    IntStream.range(0, 8).forEach(i -> group.addNode());

    living.runMinutes(15);

    assertThat(living.mostRemoving).isEqualTo(2);
    assertThat(group.instances).isEmpty();
  }

  @Test
  void theGuardHoldsAnyPolicyToTheScheduleWhateverReasonItGives() {
    world.set(BUDGETS, "0 for empty during 09:00-17:00");
    String node = group.addNode();
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(new Action.Remove(node, Reason.of(Reason.Code.NODE_PREEMPTED, "So I say.")))
                .build();

    assertThat(world.step().refusals())
        .extracting(refusal -> refusal.reason().code())
        .containsExactly(Reason.Code.DISRUPTION_SCHEDULE);
  }

  private String drift(String node) {
    group.instances.computeIfPresent(
        node, (name, instance) -> instance.withDrift("its image is old"));
    return node;
  }
}
