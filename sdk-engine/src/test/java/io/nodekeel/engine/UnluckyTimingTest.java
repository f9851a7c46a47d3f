package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One case for each kind of fault that the fault simulation has found in the engine. */
class UnluckyTimingTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", G8);

  @Test
  void aSuccessorDoesNotReopenANodeWhosePodsAreOnlyEnding() {
    String node =
        group.addNode(Shapes.pod("old", Shapes.gpus(1)).mobility(Pod.Mobility.TERMINATING));
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));

    world.runMinutes(3);

    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);
    assertThat(group.target).isOne();
  }

  @Test
  void aSuccessorKeepsTheTaintWhileItsPredecessorsDeletionCouldLand() {
    String node = group.bounds(1, 1).addNode();
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));

    world.runMinutes(3);
    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);

    world.runMinutes(4);
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1800})
  void aDeletionInDoubtOutlivesTwoRestarts(int secondsThatTheClockJumps) throws IOException {
    String node = nodeWithUnansweredDeletion();
    world.cluster.bind(node, pod("tolerant", gpus(1)).protectedBecause("it says so"));
    world.now = world.now.plusSeconds(secondsThatTheClockJumps);

    for (int restart = 0; restart < 2; restart++) {
      world.crash();
      world.runSeconds(20);
      assertThat(world.cluster.taints(node)).contains(Taint.REMOVING);
    }

    world.runMinutes(7);
    assertThat(world.cluster.taints(node)).isEmpty();
    assertThat(world.store.read("engine.intent.a")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSuccessorWhoseWatchLagsKeepsTheTaintOfANodeThatIsBeingDeleted(boolean seenClosed) {
    String node = group.addNode();
    if (seenClosed) {
      world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.CLOSED));
    }
    world.cluster.freezeWatch();
    Reason why = Reason.of(Reason.Code.OTHER, "A whim.");
    AtomicReference<Action> wanted = new AtomicReference<>(new Action.Remove(node, why));
    world.policy = (snapshot, context) -> ScalingPlan.builder().add(wanted.get()).build();
    group.beforeChange = FakeGroup.failing(CloudError.Kind.TRANSIENT);
    while (group.deletions.isEmpty()) {
      world.runSeconds(1);
    }

    wanted.set(seenClosed ? new Action.Reopen(node, why) : new Action.Close(node, why));
    world.crash();
    world.runSeconds(20);

    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);
  }

  @Test
  void aSuccessorWhoseWatchLagsDoesNotCloseANodeThatItsPredecessorTainted() {
    String node = group.addNode();
    world.cluster.freezeWatch();
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
    Action close = new Action.Close(node, Reason.of(Reason.Code.OTHER, "A whim."));
    world.policy = (snapshot, context) -> ScalingPlan.builder().add(close).build();

    world.runMinutes(2);

    assertThat(world.decisions(Decision.Kind.CLOSE)).isNotEmpty();
    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);
  }

  @Test
  void aSuccessorLetsTheTaintSettleBeforeItRepeatsADeletion() {
    String node = nodeWithUnansweredDeletion();
    world.crash();

    world.runSeconds(3);
    world.cluster.bind(node, pod("late", gpus(1)).protectedBecause("it says so"));
    world.runMinutes(2);

    assertThat(group.instances).containsKey(node);
  }

  @Test
  void aDeletionInDoubtOutlivesTheGroupsNextChange() {
    String node = nodeWithUnansweredDeletion();
    world.cluster.bind(node, pod("tolerant", gpus(1)).protectedBecause("it says so"));
    world.pend(1, gpus(8));
    world.runSeconds(30);
    assertThat(group.target).isEqualTo(2);

    world.crash();
    world.runSeconds(20);

    assertThat(world.cluster.taints(node)).contains(Taint.REMOVING);
  }

  @Test
  void whatAWithdrawalMayHaveCancelledDoesNotCountTowardTheMinimum() {
    group.bounds(2, 10).with(state -> state.traits(Set.of(GroupState.Trait.ATOMIC_GROWTH)));
    String node = group.addNode();
    group.addNode();
    group.target = 4;
    group.afterChange = () -> group.target = Math.min(group.target, 2);
    Reason why = Reason.of(Reason.Code.OTHER, "A whim.");
    AtomicBoolean planned = new AtomicBoolean();
    world.policy =
        (snapshot, context) ->
            planned.getAndSet(true)
                ? ScalingPlan.EMPTY
                : ScalingPlan.builder()
                    .add(new Action.Withdraw("a", 1, why))
                    .add(new Action.Remove(node, why))
                    .build();
    // Like any provider that uses an InstanceCache, it reports the expected target for a while.
    group.with(
        state ->
            !group.resizes.isEmpty() && world.now.isBefore(World.START.plusSeconds(20))
                ? state.targetSize(3)
                : state);

    world.runMinutes(5);

    assertThat(group.resizes).hasSize(1);
    assertThat(group.instances).containsKey(node);
    assertThat(world.codes(Decision.Kind.RELEASE)).containsExactly(Reason.Code.GROUP_MINIMUM);
  }

  @Test
  void norDoesGrowthThatWasUndoneBeforeItsRequestWasRepeated() {
    String node = group.bounds(1, 10).addNode();
    group.acknowledgesRepeats = true;
    group.afterChange =
        () -> {
          group.target = 1;
          throw new CloudException(CloudError.Kind.TRANSIENT, "the reply was lost");
        };
    Reason why = Reason.of(Reason.Code.OTHER, "A whim.");
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(
                    group.resizes.isEmpty()
                        ? new Action.Grow("a", 1, false, why)
                        : new Action.Remove(node, why))
                .build();
    group.with(
        state ->
            group.resizes.size() > 1 && world.now.isBefore(World.START.plusSeconds(30))
                ? state.targetSize(2)
                : state);

    world.runMinutes(5);

    assertThat(group.resizes).hasSize(2);
    assertThat(group.deletions).isEmpty();
  }

  @Test
  void norDoesADeletedInstanceThatAStaleListingHasBack() {
    String first = group.bounds(1, 10).addNode();
    String second = group.addNode();
    List<Instance> stale = List.copyOf(group.instances.values());
    Instant jump = World.START.plusSeconds(1800);
    group.with(
        state ->
            world.now.isBefore(jump.plusSeconds(30))
                ? state.targetSize(2).instances(stale)
                : state);
    AtomicReference<String> wanted = new AtomicReference<>(first);
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(new Action.Remove(wanted.get(), Reason.of(Reason.Code.OTHER, "A whim.")))
                .build();
    while (group.deletions.isEmpty()) {
      world.runSeconds(1);
    }
    world.runSeconds(1);

    world.now = jump;
    wanted.set(second);
    world.runMinutes(3);

    assertThat(group.instances).containsOnlyKeys(second);
  }

  @Test
  void aDeposedLeadersDeletionDoesNotCutShortTheWaitForVolumes() throws IOException {
    String node = nodeWithUnansweredDeletion();
    String intent = world.store.read("engine.intent.a").orElseThrow();
    world.crash();
    world.store.compareAndSet("engine.intent.a", intent, null);
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of());
    world.cluster.bind(node, pod("db", gpus(1)));
    world.cluster.detaching.put(node, List.of("data"));
    Reason why = Reason.of(Reason.Code.OTHER, "A whim.");
    AtomicReference<Action> wanted = new AtomicReference<>(new Action.Remove(node, why));
    world.policy = (snapshot, context) -> ScalingPlan.builder().add(wanted.get()).build();
    world.runSeconds(20);
    assertThat(world.cluster.evicted).hasSize(1);

    world.store.compareAndSet("engine.intent.a", null, intent);
    wanted.set(new Action.Grow("a", 1, false, why));
    world.pend(1, gpus(8));
    world.runSeconds(60);

    assertThat(group.instances).containsKey(node);
  }

  @Test
  void aJumpOfTheClockDoesNotEndThatWait() {
    String node = group.bounds(1, 1).addNode();
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
    world.runSeconds(30);

    world.now = world.now.plusSeconds(1800);
    world.runMinutes(2);
    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);

    world.runMinutes(3);
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @Test
  void aNodeThatIsSparedAfterAnUnansweredDeletionKeepsItsTaintForAWhile() {
    String node = group.addNode();
    group.beforeChange =
        () -> {
          world.cluster.bind(node, pod("late", gpus(8)).protectedBecause("it says so"));
          FakeGroup.failing(CloudError.Kind.TRANSIENT).run();
        };

    world.runMinutes(11);
    assertThat(group.deletions).hasSize(1);
    assertThat(world.cluster.taints(node)).containsExactly(Taint.REMOVING);

    world.runMinutes(5);
    assertThat(world.cluster.taints(node)).isEmpty();
  }

  @Test
  void aDeletionInDoubtCountsTowardTheMinimum() {
    group.bounds(1, 10);
    String unneeded = group.addNode();
    String failing = group.addNode(pod("busy", gpus(8)).protectedBecause("it says so"));
    FakeGroup.Hook lostReply = FakeGroup.failingOnce(CloudError.Kind.TRANSIENT);
    group.afterChange =
        () -> {
          group.with(lagging -> lagging.targetSize(2));
          world.cluster.nodes.remove(failing);
          group.instances.replace(failing, Instance.of(failing, Instance.State.STOPPED));
          lostReply.run();
        };

    world.runMinutes(11);

    assertThat(group.instances).doesNotContainKey(unneeded).containsKey(failing);
  }

  @Test
  void aRetryIsHeldToTheClustersLimitsAsLastRead() {
    world.set("limits.max-nodes", 2);
    FakeGroup other = world.group("b", C16);
    world.pend(1, gpus(8));
    group.beforeChange = FakeGroup.failingOnce(CloudError.Kind.THROTTLED);
    world.step();
    assertThat(group.resizes).hasSize(1);

    other.addNode();
    other.addNode();
    world.runSeconds(30);

    assertThat(group.target).isZero();
  }

  @Test
  void growthWithoutAnAnswerCountsTowardTheLimitsWhileItCouldLand() {
    world.set("limits.max-nodes", 1);
    group.price(1).beforeChange = FakeGroup.failing(CloudError.Kind.TRANSIENT);
    FakeGroup dearer = world.group("b", G8).price(2);
    world.pend(1, gpus(8));

    world.runSeconds(80);
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isNotEmpty();
    assertThat(dearer.target).isZero();

    world.runSeconds(40);
    assertThat(dearer.target).isOne();
  }

  @Test
  void growthThatNeverReachedTheCloudDoesNotCountTowardTheLimits() {
    world.set("limits.max-nodes", 1);
    world.store = store(key -> {}, "engine.intent.a");
    group.price(1);
    FakeGroup dearer = world.group("b", G8).price(2);
    world.pend(1, gpus(8));

    world.runSeconds(60);

    assertThat(group.resizes).isEmpty();
    assertThat(dearer.target).isOne();
  }

  @Test
  void theStoredIntentIsReadBeforeTheGroup() {
    List<String> reads = new ArrayList<>();
    group.onRefresh = () -> reads.add("group");
    world.store = store(key -> reads.add(key));

    world.step();

    assertThat(reads).containsSubsequence("engine.intent.a", "group");
  }

  @Test
  void aTaintThatSomeonePutOnOneNewNodeDoesNotRetireItsGroup() {
    world.step();
    String node = group.addNode();
    world.cluster.edit(node, starting -> starting.ready(false));
    world.runSeconds(10);
    world.cluster.replaceTaints(node, "repair", Stream.of(Taint.parse("repair=yes:NoSchedule")));
    world.cluster.edit(node, started -> started.ready(true));
    world.runMinutes(30);
    assertThat(group.instances).doesNotContainKey(node);
    world.pend(1, gpus(8));

    world.runMinutes(20);
    assertThat(group.target).isZero();

    world.runMinutes(15);
    assertThat(group.target).isOne();
  }

  @Test
  void aNodeWithoutAnyGpuIsReplacedThoughOthersHaveOnlyMigDevices() {
    NodeShape split =
        G8.toBuilder()
            .gpus(0)
            .allocatable(G8.allocatable().with("nvidia.com/mig-1g.10gb", 56))
            .build();
    group.bounds(3, 10).addNode(split);
    group.addNode(split);
    world.runMinutes(1);
    String broken = group.addNode(G8.toBuilder().gpus(0).build());

    world.runMinutes(40);

    assertThat(world.decisions(Decision.Kind.REMOVE))
        .extracting(Decision::subject)
        .contains(broken);
  }

  @Test
  void instancesThatALowerTargetWillCostDoNotPassForNewOnes() {
    String doomed = group.addNode();
    world.cluster.edit(doomed, node -> node.ready(false).createdAt(Instant.EPOCH));
    group.target = 0;
    world.pend(1, gpus(8));

    world.runSeconds(60);

    assertThat(group.target).isOne();
  }

  @Test
  void aStoppedInstanceIsReplacedThoughItsNodeIsCordoned() {
    String node = group.bounds(1, 10).addNode();
    world.cluster.edit(node, stopped -> stopped.ready(false).cordoned(true));
    group.instances.put(node, Instance.of(node, Instance.State.STOPPED));

    world.runMinutes(12);

    assertThat(group.instances).doesNotContainKey(node);
    assertThat(group.target).isOne();
  }

  @Test
  void aNodeOfAnotherKindOfMachineDoesNotKeepAnUnregisteredInstance() {
    String key = "node.kubernetes.io/instance-type";
    FakeGroup large = world.group("large", labelled(G8, key, "large"));
    large.addInstance();
    world.cluster.nodes.put(
        "system",
        Node.builder("system", "elsewhere://system", labelled(C16, key, "small")).build());

    world.runMinutes(17);

    assertThat(large.instances).isEmpty();
  }

  @Test
  void repeatedGrowthDoesNotHideThatAnotherHasRaisedTheTarget() {
    world.set("limits.max-nodes", 3).set("cloud.refresh-interval", "1s");
    group.bounds(0, 3).price(1).acknowledgesRepeats = true;
    FakeGroup other = world.group("b", G8).price(2);
    group.afterChange =
        () -> {
          group.target = 3;
          throw new CloudException(CloudError.Kind.TRANSIENT, "no reply");
        };
    world.pend(1, gpus(8));
    for (int second = 0; second < 60 && group.resizes.isEmpty(); second++) {
      world.runSeconds(1);
    }
    world.pend(4, gpus(8));

    world.runSeconds(60);

    assertThat(group.resizes).hasSizeGreaterThan(1);
    assertThat(other.resizes).isEmpty();
  }

  @Test
  void acceptedGrowthIsNotBoughtElsewhereWhileTheStateStoreHangs() {
    group.price(1);
    FakeGroup dearer = world.group("b", G8).price(2);
    world.pend(1, gpus(8));
    Deque<Runnable> calls = new ArrayDeque<>();

    Runnable drive =
        () -> {
          world.step();
          while (!calls.isEmpty()) {
            calls.remove().run();
          }
          world.now = world.now.plusSeconds(1);
        };
    // The call stands still after the cloud's answer, while passes go on.
    AtomicBoolean hung = new AtomicBoolean();
    world.store =
        store(
            key -> {
              if (group.target == 1 && !hung.getAndSet(true)) {
                for (int second = 0; second < 90; second++) {
                  drive.run();
                  Thread.interrupted();
                }
              }
            });
    world.executor =
        call -> {
          if (world.decisions(Decision.Kind.GROW).isEmpty()) {
            call.run();
          } else {
            calls.add(call);
          }
        };

    for (int second = 0; second < 10; second++) {
      drive.run();
    }

    assertThat(world.now).isAfter(World.START.plusSeconds(90));
    assertThat(group.target).isOne();
    assertThat(dearer.target).isZero();
  }

  private String nodeWithUnansweredDeletion() {
    String node = group.addNode();
    group.beforeChange = FakeGroup.failingOnce(CloudError.Kind.TRANSIENT);
    while (group.deletions.isEmpty()) {
      world.runSeconds(1);
    }
    return node;
  }

  /** A store that runs {@code beforeRead} on each read, and cannot write {@code refusedKeys}. */
  private static StateStore store(Consumer<String> beforeRead, String... refusedKeys) {
    StateStore store = StateStore.inMemory();
    return new StateStore() {
      @Override
      public Optional<String> read(String key) throws IOException {
        beforeRead.accept(key);
        return store.read(key);
      }

      @Override
      public boolean compareAndSet(String key, String expected, String replacement)
          throws IOException {
        if (List.of(refusedKeys).contains(key)) {
          throw new IOException("the store is down");
        }
        return store.compareAndSet(key, expected, replacement);
      }
    };
  }
}
