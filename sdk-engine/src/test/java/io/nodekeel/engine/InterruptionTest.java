package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.Resize;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Machines that the cloud is about to take, or has taken. */
class InterruptionTest {
  private static final String ZONE = "topology.kubernetes.io/zone";

  private final World world =
      new World().set("cloud.refresh-interval", "10s").set("scale-down.replace", false);
  private final LivingWorld living = new LivingWorld(world);
  private final FakeGroup group = world.group("a", Shapes.labelled(G8, ZONE, "a"));

  @Test
  void aShortNoticeBuysAndDrainsAtOnceWhateverTheBudgets() {
    world.set("group-defaults.disruption-budget", 0).set("group-defaults.disruption-budgets", "0");
    notice(group.addNode(pod("first", gpus(8))), Duration.ofMinutes(2));
    notice(group.addNode(pod("second", gpus(8))), Duration.ofMinutes(2));

    world.runSeconds(1);
    assertThat(group.target).isEqualTo(4);
    living.runMinutes(1);
    assertThat(living.evictions).containsExactly("first", "second");

    living.runMinutes(4);
    assertThat(group.instances).containsOnlyKeys("a-3", "a-4");
    assertThat(world.codes(Decision.Kind.GROW)).containsExactly(Reason.Code.INTERRUPTION_NOTICE);
  }

  @Test
  void aGroupThatMayNotShrinkIsLeftAlone() {
    world.set("group-defaults.scale-down", false);
    notice(group.addNode(pod("web", gpus(8))), Duration.ofMinutes(10));

    living.runMinutes(8);

    assertThat(world.cluster.writes).isEmpty();
    assertThat(group.resizes).isEmpty();
  }

  @Test
  void aProtectedPodIsDemandButIsNotEvicted() {
    String node =
        group.addNode(pod("job", gpus(6)).protectedBecause("it says so"), pod("web", gpus(2)));
    notice(node, Duration.ofMinutes(2));

    living.runMinutes(15);

    assertThat(living.evictions).containsExactly("web");
    assertThat(group.instances).containsOnlyKeys(node, "a-2");
    assertThat(living.tainted(Taint.CLOSED)).containsExactly(node);
    assertReason(
        world.whyKept(node), Reason.Code.PROTECTED_POD, "The cloud takes it at", "maintenance");
  }

  @Test
  void aDeadlineThatIsDaysAwayChangesNothingUntilItsLeadTime() {
    String node = group.addNode(pod("web", gpus(8)));
    notice(node, Duration.ofDays(3));
    living.runMinutes(5);
    world.now = World.START.plus(Duration.ofDays(3)).minus(Duration.ofMinutes(65));
    living.runMinutes(4);
    assertThat(world.cluster.writes).isEmpty();

    living.runMinutes(3);
    assertThat(group.target).isEqualTo(2);
    assertThat(living.evictions).isEmpty();
    living.runMinutes(3);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void aFreezeHoldsANoticeOnlyUntilTimeRunsShort() {
    world.set("group-defaults.disruption-budgets", "0 during 00:00-12:00");
    String node = group.addNode(pod("web", gpus(8)));
    notice(node, Duration.ofHours(10));
    world.now = world.now.plus(Duration.ofHours(9));
    living.runMinutes(29);
    assertThat(group.resizes).isEmpty();

    living.runMinutes(3);
    assertReason(
        world.whyKept(node), Reason.Code.NODE_ON_ITS_WAY, "or else at 2030-01-01T09:55:00Z");
    living.runMinutes(3);

    assertThat(group.instances).containsOnlyKeys("a-2");
  }

  @Test
  void withoutAReplacementTheDrainStartsJustBeforeTheEnd() {
    living.outOfStock.add(group);
    String node = group.addNode(pod("web", gpus(8)));
    notice(node, Duration.ofHours(10));
    world.now = world.now.plus(Duration.ofHours(9));
    living.runMinutes(54);
    assertThat(living.evictions).isEmpty();

    living.runMinutes(2);

    assertThat(living.evictions).containsExactly("web");
  }

  @Test
  void aMachineThatIsRentedBrieflyIsUsedForMostOfItsTime() {
    notice(group.addNode(pod("web", gpus(8))), Duration.ofMinutes(40));
    living.runMinutes(29);
    assertThat(group.resizes).isEmpty();

    living.runMinutes(2);

    assertThat(group.target).isEqualTo(2);
  }

  @Test
  void aListedTaintOrConditionIsANotice() {
    world
        .set("group-defaults.notice.taints", "going for 30s")
        .set("group-defaults.notice.conditions", "Terminating=True for 2m");
    String tainted = group.addNode(pod("first", gpus(8)));
    String marked = group.addNode(pod("second", gpus(8)));
    String other = group.addNode(pod("third", gpus(8)));
    living.runMinutes(1);
    world.cluster.replaceTaints(tainted, "going", Stream.of(Taint.parse("going:NoSchedule")));
    world.cluster.replaceTaints(other, "staying", Stream.of(Taint.parse("staying:NoSchedule")));
    world.cluster.edit(
        marked,
        builder -> builder.conditions(List.of(NodeCondition.of("Terminating", "True", world.now))));

    living.runMinutes(1);

    assertThat(living.evictions).containsExactly("first", "second");
    assertThat(group.instances).containsOnlyKeys(other, "a-4", "a-5");
  }

  @Test
  void aGangsMemberIsReplacedBesideTheOthers() {
    group.price(10);
    world.group("b", Shapes.labelled(G8, ZONE, "b")).price(1);
    notice(runningGang(), Duration.ofMinutes(2));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void orElseTheWholeGangIsBoughtElsewhereOnce() {
    group.bounds(0, 3);
    FakeGroup other = world.group("b", Shapes.labelled(G8, ZONE, "b"));
    notice(runningGang(), Duration.ofMinutes(2));

    living.runMinutes(10);

    assertThat(other.resizes).extracting(Resize::to).containsExactly(3);
    assertThat(living.evictions).isEmpty();
  }

  @Test
  void nothingIsBoughtForAGangThatCouldNotStartAgain() {
    group.bounds(0, 3);
    world.group("b", Shapes.labelled(G8, ZONE, "b")).bounds(0, 2);
    notice(runningGang(), Duration.ofMinutes(2));

    assertThat(world.increases()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, 10", "1, 10", "1, 1"})
  void aPreemptedMachineIsReplacedAtOnce(int min, int max) {
    world.set("group-defaults.replace-at-maximum", true);
    String node = group.bounds(min, max).addNode(pod("web", gpus(8)));
    living.runMinutes(1);
    group.instances.put(node, Instance.of(node, Instance.State.STOPPED).asPreempted());

    living.runMinutes(1);

    assertThat(group.instances).containsOnlyKeys("a-2");
    assertThat(world.codes(Decision.Kind.DELETE)).containsExactly(Reason.Code.NODE_PREEMPTED);
  }

  private String runningGang() {
    Gang gang = Gang.of("train", 3);
    return IntStream.range(0, 3)
        .mapToObj(i -> group.addNode(pod("w" + i, gpus(8)).gang(gang)))
        .toList()
        .get(0);
  }

  private void notice(String node, Duration left) {
    group.instances.computeIfPresent(
        node, (name, instance) -> instance.withNotice(world.now.plus(left), "maintenance"));
  }
}
