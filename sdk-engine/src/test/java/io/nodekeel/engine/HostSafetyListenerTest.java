package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A listener that throws, hangs or dawdles is reported, and harms nobody but itself. */
@Timeout(60)
class HostSafetyListenerTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);
  @AutoClose private final Misdeeds.Trap trap = new Misdeeds.Trap();

  @ParameterizedTest
  @MethodSource(Misdeeds.THROWS)
  void oneThatThrowsIsReportedOnceAndHearsOn(Runnable misdeed) {
    AtomicInteger calls = new AtomicInteger();
    AutoscalerListener bad =
        decision -> {
          calls.incrementAndGet();
          misdeed.run();
        };
    world.pend(1, cpus(1));

    try (Autoscaler autoscaler = world.builder().listener(bad).build()) {
      IntStream.range(0, 5).forEach(i -> autoscaler.step());
    }

    assertThat(group.target).isEqualTo(1);
    assertThat(world.failures()).singleElement().asString().contains("Listener", "failed");
    assertThat(calls).hasValue(world.decisions.size());
  }

  @Test
  @Execution(CONCURRENT)
  void oneThatHangsStallsNeitherTheLoopNorOtherListenersAndIsReportedOnClose() {
    world.pend(1, cpus(16));
    Autoscaler autoscaler = world.builderOnOwnThreads().listener(decision -> trap.enter()).build();
    autoscaler.start();
    await().pollInterval(Duration.ofMillis(5)).until(() -> trap.entries.get() == 1);

    synchronized (world.cluster) {
      world.pend(1, cpus(16));
    }
    world.cluster.watchers.forEach(Runnable::run);
    await().until(() -> world.decisions(Decision.Kind.GROW).size() == 2);
    await().until(() -> group.target == 2);
    autoscaler.close();

    assertThat(trap.entries).hasValue(1);
    assertThat(world.failures()).singleElement().asString().contains("still held by listener");
  }

  @Test
  @Execution(CONCURRENT)
  void oneThatHeedsInterruptsIsNotBlamedOnCloseForAnotherThatIgnoresThem() {
    CountDownLatch asleep = new CountDownLatch(1);
    CountDownLatch woken = new CountDownLatch(1);
    AutoscalerListener sleepy =
        decision -> {
          asleep.countDown();
          try {
            woken.await();
          } catch (InterruptedException e) {
            woken.countDown();
          }
        };
    world.pend(1, cpus(16));

    try (Autoscaler autoscaler =
        world.builderOnOwnThreads().listener(decision -> trap.enter()).listener(sleepy).build()) {
      autoscaler.start();
      await().until(() -> trap.entries.get() == 1 && asleep.getCount() == 0);
    }

    assertThat(world.failures()).singleElement().asString().contains("still held by listener");
  }

  @Test
  @Execution(CONCURRENT)
  void oneThatHangsIsReportedEvenIfTheClosingThreadIsInterrupted() {
    world.pend(1, cpus(16));

    try (Autoscaler autoscaler =
        world.builderOnOwnThreads().listener(decision -> trap.enter()).build()) {
      autoscaler.start();
      await().until(() -> trap.entries.get() == 1);
      Thread.currentThread().interrupt();
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(world.failures()).singleElement().asString().contains("still held by listener");
  }

  @Test
  @Execution(CONCURRENT)
  void oneThatHangsIsInterruptedAfterTheTimeoutAndThenHearsTheRestInOrder() {
    CountDownLatch interrupted = new CountDownLatch(1);
    List<Decision> heard = new CopyOnWriteArrayList<>();
    AutoscalerListener sleepy =
        decision -> {
          heard.add(decision);
          try {
            interrupted.await();
          } catch (InterruptedException e) {
            interrupted.countDown();
          }
        };
    world.pend(3, cpus(16));

    try (Autoscaler autoscaler = world.builderOnOwnThreads().listener(sleepy).build()) {
      world.stepUntil(autoscaler, () -> interrupted.getCount() == 0);
    }

    assertThat(world.failures()).singleElement().asString().contains("within call-timeout");
    assertThat(heard).hasSizeGreaterThan(4).isEqualTo(world.decisions);
  }

  @Test
  void whatWaitsForOneIsBoundedAndWhatItMissesIsCounted() {
    AtomicInteger passes = new AtomicInteger();
    AtomicInteger plans = new AtomicInteger();
    AtomicInteger refusalsHeard = new AtomicInteger();
    Reason why = Reason.of(Reason.Code.OTHER, "staged");
    world.policy =
        (snapshot, context) -> {
          ScalingPlan.Builder plan = ScalingPlan.builder().revisitAt(context.now());
          int round = plans.incrementAndGet();
          for (int i = 0; round <= 30 && i < 500; i++) {
            plan.add(new Action.Close(round + "-" + i, why));
          }
          return plan.build();
        };
    AutoscalerListener stuck =
        new AutoscalerListener() {
          @Override
          public void onDecision(Decision decision) {
            trap.enter();
            refusalsHeard.addAndGet(decision.kind() == Decision.Kind.REFUSE ? 1 : 0);
          }

          @Override
          public void onPass(PassResult result) {
            passes.addAndGet(result.refusals().isEmpty() ? 0 : 1);
          }
        };

    try (Autoscaler autoscaler = world.builderOnOwnThreads().listener(stuck).build()) {
      IntStream.range(0, 30).forEach(i -> autoscaler.step());
      trap.close();
      await().pollInterval(Duration.ofMillis(5)).until(() -> passes.get() > 0);
    }

    assertThat(world.decisions(Decision.Kind.REFUSE)).hasSize(15_000);
    assertThat(refusalsHeard).hasValue(10_001);
    assertThat(passes).hasValueBetween(1, 4);
    assertThat(world.failures()).singleElement().asString().contains("missed 4999 decisions");
  }

  @Test
  void aStepReturnsOnceItsDecisionsAreHeard() {
    world.pend(1, cpus(1));

    try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
      autoscaler.step();

      assertThat(world.decisions(Decision.Kind.GROW)).hasSize(1);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void oneCannotRunAPassButMayClose() {
    AtomicReference<Autoscaler> self = new AtomicReference<>();
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();
    AutoscalerListener meddler =
        decision -> {
          Throwable thrown = catchThrowable(self.get()::step);
          self.get().close();
          refusal.complete(thrown);
        };
    world.pend(1, cpus(1));
    self.set(world.builderOnOwnThreads().listener(meddler).build());

    self.get().start();

    assertThat(refusal.join()).hasMessageContaining("cannot run a pass");
    assertThat(world.cluster.watchers).isEmpty();
    assertThat(world.failures()).isEmpty();
  }
}
