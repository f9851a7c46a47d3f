package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A policy that throws, hangs or talks nonsense is reported, and gets another chance. */
@Timeout(60)
class HostSafetyPolicyTest {
  private static final Reason WHY = Reason.of(Reason.Code.OTHER, "staged");
  private static final ScalingPolicy SOUND = Policies.create(Policies.DEFAULT, Settings.EMPTY);

  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);
  @AutoClose private final Misdeeds.Trap trap = new Misdeeds.Trap();

  @ParameterizedTest
  @MethodSource(Misdeeds.THROWS)
  void oneThatThrows(Runnable misdeed) {
    assertReportedOnceAndAskedAgain(
        () -> {
          misdeed.run();
          return ScalingPlan.EMPTY;
        });
  }

  static Stream<Named<Supplier<ScalingPlan>>> malformedPlans() {
    Reason unspeakable = Reason.lazy(Reason.Code.OTHER, () -> List.<String>of().get(0));
    return Stream.of(
        named("null", () -> null),
        named("a reason that throws", () -> plan(new Action.Grow("a", 5, unspeakable))),
        named(
            "a reason of null",
            () -> plan(new Action.Grow("a", 5, Reason.lazy(Reason.Code.OTHER, () -> null)))),
        named(
            "an assignment of nulls",
            () ->
                ScalingPlan.builder()
                    .assign(new Assignment(null, null, ImmutableList.of()))
                    .build()));
  }

  @ParameterizedTest
  @MethodSource("malformedPlans")
  void aMalformedPlan(Supplier<ScalingPlan> plan) {
    assertReportedOnceAndAskedAgain(plan);
  }

  @Test
  void actionsOnUnknownThingsOrOfAbsurdSizeAreRefusedAndTheRestIsDone() {
    String node = group.addNode();
    FakeGroup unlimited = world.group("unlimited", C16).bounds(0, Integer.MAX_VALUE);
    List<Action> nonsense =
        List.of(
            new Action.Grow("nowhere", 1, WHY),
            new Action.Grow("unlimited", Integer.MAX_VALUE, WHY),
            new Action.Grow("unlimited", Integer.MIN_VALUE, WHY),
            new Action.Withdraw("unlimited", Integer.MAX_VALUE, WHY),
            new Action.Close("nobody", WHY),
            new Action.Reopen("nobody", WHY),
            new Action.Remove("nobody", WHY),
            new Action.Remove(node, ImmutableSet.of("nowhere"), WHY));
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .actions(nonsense)
                .add(new Action.Grow("a", 1, WHY))
                .waiting("no/pod", WHY)
                .keep("nobody", WHY)
                .revisitAt(Instant.MIN)
                .build();

    PassResult result = world.step();

    assertThat(result.refusals()).extracting(Refusal::action).isEqualTo(nonsense);
    assertThat(world.decisions(Decision.Kind.REFUSE)).hasSameSizeAs(nonsense);
    assertThat(result.nextPassAt()).isEqualTo(world.now);
    assertThat(List.of(group.target, unlimited.target)).containsExactly(2, 0);
    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  @Execution(CONCURRENT)
  void oneThatHangsCostsOneThreadWhileWorkUnderWayGoesOnAndItsLateAnswerIsDropped() {
    String node = group.addNode();
    world.set("policy-timeout", "1s");
    world.policy =
        (snapshot, context) -> {
          if (context.now().equals(World.START)) {
            return plan(new Action.Remove(node, WHY));
          } else if (trap.entries.get() == 0) {
            trap.enter();
            return plan(new Action.Grow("a", 7, WHY));
          }
          return SOUND.plan(snapshot, context);
        };

    try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
      autoscaler.step();
      world.stepUntil(autoscaler, () -> !world.decisions(Decision.Kind.DELETE).isEmpty());
      assertThat(autoscaler.plan().skipped().map(Reason::code)).contains(Reason.Code.TIMED_OUT);
      assertThat(trap.entries).hasValue(1);

      trap.close();
      world.pend(1, cpus(1));
      world.stepUntil(autoscaler, () -> !group.resizes.isEmpty());
    }

    assertThat(group.target).isEqualTo(1);
    assertThat(world.failures()).singleElement().asString().contains("policy-timeout");
  }

  @Test
  void oneThatHeedsItsInterruptIsAskedAgain() {
    CountDownLatch interrupted = new CountDownLatch(1);
    world.set("policy-timeout", "1s").pend(1, cpus(1));
    world.policy =
        (snapshot, context) -> {
          try {
            interrupted.await();
          } catch (InterruptedException e) {
            interrupted.countDown();
          }
          return SOUND.plan(snapshot, context);
        };

    try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
      assertThat(autoscaler.step().skipped()).isPresent();
      world.stepUntil(autoscaler, () -> !group.resizes.isEmpty());
    }

    assertThat(group.target).isEqualTo(1);
  }

  @Test
  @Execution(CONCURRENT)
  void closeDoesNotWaitOutThePolicyAndReportsItsThread() {
    world.set("policy-timeout", "1h");
    world.policy =
        (snapshot, context) -> {
          trap.enter();
          return ScalingPlan.EMPTY;
        };
    Autoscaler autoscaler = world.builderOnOwnThreads().build();
    autoscaler.start();
    await().pollInterval(Duration.ofMillis(5)).until(() -> trap.entries.get() == 1);

    autoscaler.close();

    assertThat(world.failures()).last().asString().contains("still held by the policy");
    assertThat(trap.threads).singleElement().matches(Thread::isDaemon);
  }

  @Test
  void onADirectExecutorEverythingStaysOnTheCallersThread() {
    Set<Thread> threads = Collections.synchronizedSet(new HashSet<>());
    group.onRefresh = () -> threads.add(Thread.currentThread());
    world.pend(1, cpus(1));
    world.policy =
        (snapshot, context) -> {
          threads.add(Thread.currentThread());
          return SOUND.plan(snapshot, context);
        };

    try (Autoscaler autoscaler =
        world.builder().listener(decision -> threads.add(Thread.currentThread())).build()) {
      autoscaler.step();
    }

    assertThat(world.decisions(Decision.Kind.GROW)).hasSize(1);
    assertThat(threads).containsExactly(Thread.currentThread());
  }

  private void assertReportedOnceAndAskedAgain(Supplier<ScalingPlan> forAMinute) {
    world.policy =
        (snapshot, context) ->
            context.now().isBefore(World.START.plusSeconds(60))
                ? forAMinute.get()
                : SOUND.plan(snapshot, context);
    world.pend(1, cpus(1));

    assertThat(world.runSeconds(55).skipped().map(Reason::code))
        .contains(Reason.Code.POLICY_FAILED);
    world.runSeconds(10);

    assertThat(world.failures()).singleElement().asString().hasSizeLessThan(3000);
    assertThat(group.target).isEqualTo(1);
  }

  private static ScalingPlan plan(Action action) {
    return ScalingPlan.builder().add(action).build();
  }
}
