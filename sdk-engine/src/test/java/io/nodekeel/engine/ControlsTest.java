package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The brake, dry runs and leadership. */
class ControlsTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);

  @Test
  void pausingScaleUpLeavesScaleDownRunning() {
    FakeGroup gpu = world.group("gpu", G1);
    group.addNode();
    String pod = world.pend(1, gpus(1));
    world.autoscaler().brake(Brake.RELEASED.pausingScaleUp());
    world.runMinutes(11);
    assertThat(List.of(group.target, gpu.target)).containsExactly(0, 0);
    assertReason(world.whyWaiting(pod), Reason.Code.PAUSED, "Scale-up is paused");

    world.autoscaler().brake(Brake.RELEASED);
    world.runSeconds(1);

    assertThat(gpu.target).isEqualTo(1);
  }

  @Test
  void aPausedGroupIsPassedOver() {
    world.group("b", C16).price(2);
    group.price(1);
    world.pend(1, cpus(1));
    world.autoscaler().brake(Brake.RELEASED.pausingGroup("a"));

    assertThat(world.increases()).isEqualTo(Map.of("b", 1));
  }

  @Test
  void pausingStopsAGrowthThatIsBeingRetried() {
    group.beforeChange = FakeGroup.failingOnce(CloudError.Kind.THROTTLED);
    world.pend(1, cpus(1));
    world.step();
    assertThat(group.resizes).hasSize(1);

    world.autoscaler().brake(Brake.RELEASED.pausingScaleUp());
    world.runMinutes(1);

    assertThat(group.target).isZero();
  }

  @Test
  void pausingReleasesADrainUnderWay() {
    String node = group.addNode(pod("slow", cpus(1)));
    group.addNode(pod("busy", cpus(14)));
    world.cluster.unevictable.add("slow");
    world.runMinutes(11);
    assertThat(world.cluster.taints(node)).contains(Taint.REMOVING);

    world.autoscaler().brake(Brake.RELEASED.pausingScaleDown());
    world.cluster.unevictable.clear();
    world.runSeconds(1);

    assertThat(world.cluster.taints(node)).isEmpty();
    world.runMinutes(30);
    assertThat(world.cluster.writes).doesNotContain("evict slow");
    assertReason(world.whyKept(node), Reason.Code.PAUSED);
  }

  @Test
  void pausingStopsADeletionThatIsBeingRetried() {
    String node = group.addNode();
    group.beforeChange = FakeGroup.failingOnce(CloudError.Kind.THROTTLED);
    world.runSeconds(606);
    assertThat(group.deletions).hasSize(1);

    world.autoscaler().brake(Brake.RELEASED.pausingGroup("a"));
    world.runMinutes(1);

    assertThat(group.instances).containsKey(node);
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @Test
  void boundsChangeWithinThoseOfTheProvider() {
    world.pend(20, cpus(16));

    world.autoscaler().brake(Brake.RELEASED.withMaxSize("a", 3));
    assertThat(world.increases()).isEqualTo(Map.of("a", 3));
    world.autoscaler().brake(Brake.RELEASED.withMaxSize("a", 50));
    assertThat(world.increases()).isEqualTo(Map.of("a", 10));
    world.cluster.pending.clear();
    world
        .autoscaler()
        .brake(Brake.RELEASED.withMinSize("a", 4).and(Brake.RELEASED.withMaxSize("a", 2)));
    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void aBrakeOnAGroupThatDoesNotExistIsReportedOnce() {
    world.group("h100", G8);
    world.autoscaler().brake(Brake.RELEASED.pausingGroup("h10"));

    world.runMinutes(5);

    assertThat(world.decisions(Decision.Kind.FAILURE))
        .singleElement()
        .asString()
        .contains("'h10'", "h100");
  }

  @Test
  void aDryRunSaysWhatItWouldDoAndWhenAndWritesNothing() throws IOException {
    FakeGroup gpu = world.set("dry-run", true).group("gpu", G1);
    String idle = group.addNode();
    world.pend(2, gpus(1));

    world.runMinutes(30);

    assertThat(world.decisions(Decision.Kind.PROPOSE))
        .extracting(Decision::time, decision -> decision.reason().message().substring(0, 17))
        .containsExactly(
            tuple(World.START, "Would grow gpu by"),
            tuple(World.START.plusSeconds(600), "Would remove " + idle + "."));
    assertThat(gpu.resizes).isEmpty();
    assertThat(group.advances + gpu.advances).isZero();
    assertThat(world.cluster.writes).isEmpty();
    world.autoscaler().close();
    assertThat(world.store.read("engine.journal")).isEmpty();
  }

  @Test
  void aReplicaThatDoesNotLeadPlansNothing() {
    world.leads = false;
    world.pend(1, cpus(1));

    PassResult result = world.runMinutes(1);

    assertThat(result.skipped()).get().extracting(Reason::code).isEqualTo(Reason.Code.PAUSED);
    assertThat(group.resizes).isEmpty();
    assertThat(group.advances).isZero();
  }

  @Test
  void aCallThatWasQueuedBeforeTheLeadWasLostIsNotMade() {
    world.step();
    Deque<Runnable> queued = new ArrayDeque<>();
    world.crash();
    world.executor =
        task -> {
          if (world.decisions(Decision.Kind.GROW).isEmpty()) {
            task.run();
          } else {
            queued.add(task);
          }
        };
    world.pend(1, cpus(1));
    world.step();
    assertThat(queued).isNotEmpty();

    world.leads = false;
    queued.forEach(Runnable::run);

    assertThat(group.resizes).isEmpty();
  }

  @Test
  void aStrictGroupDoesNotShrinkWhileAProtectedPodRunsInIt() {
    group.with(state -> state.traits(Set.of(GroupState.Trait.STRICT_SHRINKING)));
    String idle = group.addNode();
    String busy = group.addNode(pod("job", cpus(1)).protectedBecause("it says so"));
    world.runMinutes(30);
    assertReason(world.whyKept(idle), Reason.Code.PROTECTED_POD, "Group a");

    world.cluster.edit(busy, builder -> builder.pods(List.of()));
    world.runMinutes(11);

    assertThat(group.target).isZero();
  }
}
