package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyBoolean;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Loop;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that take time, so that the world changes between a plan and its execution. */
class SlowCallsTest {
  private record Slow(Instant until, Runnable call) {}

  private final World world = new World();
  private final FakeGroup group = world.group("a", G8).price(1);
  private final List<Slow> inFlight = new ArrayList<>();
  private int latencySeconds;

  SlowCallsTest() {
    world.executor =
        call -> {
          if (latencySeconds == 0) {
            call.run();
          } else {
            inFlight.add(new Slow(world.now.plusSeconds(latencySeconds), call));
          }
        };
  }

  @ParameterizedTest
  @CsvSource({"3,1", "11,1", "1,60"})
  void readsThatAreAlwaysDueDoNotStarveChanges(int latency, int secondsBetweenSteps) {
    world.pend(1, gpus(8));
    world.runSeconds(5);
    latencySeconds = latency;
    run(30, 1);

    world.pend(1, gpus(8));
    run(600, secondsBetweenSteps);

    assertThat(group.target).isEqualTo(2);
  }

  @Test
  void growthIsNotAddedToAPurchaseThatThePlanDidNotSee() {
    world.runSeconds(5);
    latencySeconds = 1;
    group.target = 3;
    world.pend(2, gpus(8));

    run(60, 1);

    assertThat(group.target).isEqualTo(3);
  }

  @Test
  void growthThatMayHaveLandedKeepsItsShareOfTheClustersLimit() {
    FakeGroup other = world.set("limits.max-gpus", 16).group("b", G8).price(2);
    world.runSeconds(5);
    latencySeconds = 1;
    group.beforeChange =
        () -> {
          if (group.resizes.size() < 5) {
            FakeGroup.failing(CloudError.Kind.THROTTLED).run();
          }
        };
    group.afterChange = FakeGroup.failing(CloudError.Kind.TRANSIENT);
    world.pend(2, gpus(8));

    run(120, 1);

    assertThat(List.of(group.target, other.target)).containsExactly(2, 0);
  }

  @Test
  void aPodKeepsItsRoomWhileTheCallThatEvictedItIsStillRunning() {
    world.set("group-defaults.unneeded-time", 0);
    group.addNode(pod("anchor", gpus(6)).mobility(Pod.Mobility.PROTECTED));
    String drained = group.addNode(pod("moved", gpus(1)));
    world.runSeconds(2);
    latencySeconds = 30;
    run(10, 1);

    world.cluster.edit(drained, node -> node.pods(List.of()));
    assertThat(world.step().snapshot().displacedPods())
        .extracting(Pod::id)
        .containsExactly("moved");
  }

  @Test
  void wakingTheLoopDoesNotSendAnOverduePassToTheBackOfTheQueue() {
    ScheduledExecutorService busy = mock(ScheduledExecutorService.class);
    ScheduledFuture<?> overdue = mock(ScheduledFuture.class);
    when(overdue.getDelay(any())).thenReturn(-1L);
    doReturn(overdue).when(busy).schedule(any(Runnable.class), anyLong(), any());
    world.builder().scheduler(busy).build().start();

    world.now = world.now.plusSeconds(1);
    world.cluster.watchers.forEach(Runnable::run);

    verify(overdue, never()).cancel(anyBoolean());
  }

  @ParameterizedTest
  @CsvSource({"16, 500", "17, 50"})
  void theNextPassComesSoonerOnlyWhileCallsWaitForASlot(int calls, long gapMillis) {
    List<Runnable> passes = new ArrayList<>();
    List<Duration> delays = new ArrayList<>();
    ScheduledExecutorService scheduler = mock(ScheduledExecutorService.class);
    when(scheduler.schedule(any(Runnable.class), anyLong(), any()))
        .thenAnswer(
            call -> {
              passes.add(call.getArgument(0));
              delays.add(Duration.ofNanos(call.getArgument(1)));
              return null;
            });
    Loop loop = new Loop(Clock.fixed(world.now, ZoneOffset.UTC));
    Calls slow = new Calls(never -> {}, Duration.ofMinutes(1), text -> text, loop::wake);
    loop.start(
        scheduler,
        () -> {
          for (int i = 0; i < calls && slow.hasSlot(16); i++) {
            slow.start(world.now, () -> "a call", () -> true);
          }
          return world.now;
        },
        slow::takeBacklog);

    passes.get(0).run();
    assertThat(delays).containsExactly(Duration.ZERO, Duration.ofMillis(gapMillis));
    assertThat(slow.takeBacklog()).isFalse();
  }

  private void run(int seconds, int secondsBetweenSteps) {
    for (int second = 1; second <= seconds; second++) {
      world.now = world.now.plusSeconds(1);
      List<Slow> due =
          inFlight.stream().filter(delayed -> !delayed.until().isAfter(world.now)).toList();
      inFlight.removeAll(due);
      due.forEach(delayed -> delayed.call().run());
      if (second % secondsBetweenSteps == 0) {
        world.step();
      }
    }
  }
}
