package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;

/** Real threads. The timeout only ends a test that would otherwise hang. */
@Timeout(60)
class ConcurrencyTest {
  private final World world = new World();
  private final FakeGroup slow = world.group("slow", G1).price(1);
  private final CountDownLatch entered = new CountDownLatch(1);
  private final CountDownLatch release = new CountDownLatch(1);

  /** Blocks until the test ends, deaf to interrupts. */
  private final FakeGroup.Hook hang =
      () -> {
        entered.countDown();
        Uninterruptibles.awaitUninterruptibly(release);
      };

  @AfterEach
  void releaseThreads() {
    release.countDown();
  }

  @Test
  @Execution(CONCURRENT)
  void aHungCallStallsNeitherTheLoopNorAnotherGroup() throws InterruptedException {
    slow.beforeChange = hang;
    CountDownLatch grown = new CountDownLatch(1);
    world.group("quick", C16).afterChange = grown::countDown;
    world.pend(1, gpus(1));

    try (Autoscaler autoscaler = onOwnThreads()) {
      autoscaler.start();
      entered.await();
      synchronized (world.cluster) {
        world.pend(1, cpus(16));
      }
      world.cluster.watchers.forEach(Runnable::run);
      grown.await();

      assertThat(slow.resizes).hasSize(1);
      release.countDown();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void afterTheCallTimeoutTheDemandMovesAndNoMoreThreadsAreSpent() throws InterruptedException {
    slow.beforeChange = hang;
    FakeGroup other = world.group("other", G1).price(2);
    CountDownLatch grown = new CountDownLatch(1);
    other.afterChange = grown::countDown;
    world.pend(1, gpus(1));

    try (Autoscaler autoscaler = onOwnThreads()) {
      autoscaler.start();
      entered.await();
      world.now = world.now.plusSeconds(61);
      world.cluster.watchers.forEach(Runnable::run);
      grown.await();

      assertThat(slow.resizes).hasSize(1);
      assertThat(autoscaler.plan().snapshot().groups().get("slow").growthBlocked()).isPresent();
      release.countDown();
    }
  }

  @Test
  void aFirstPlanWaitsForTheGroupsToBeRead() {
    world.pend(1, gpus(1));

    try (Autoscaler autoscaler = onOwnThreads()) {
      assertThat(World.increases(autoscaler.plan().plan())).isEqualTo(Map.of("slow", 1));
    }
  }

  @Test
  @Execution(CONCURRENT)
  void closeInterruptsCallsAndEndsOurThreads() throws InterruptedException {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    slow.beforeChange =
        () -> {
          threads.add(Thread.currentThread());
          entered.countDown();
          assertThatThrownBy(release::await).isInstanceOf(InterruptedException.class);
        };
    world.pend(1, gpus(1));
    Autoscaler autoscaler =
        builder().listener(decision -> threads.add(Thread.currentThread())).build();
    autoscaler.start();
    entered.await();

    autoscaler.close();

    assertThat(threads).hasSizeGreaterThan(1);
    for (Thread thread : threads) {
      thread.join();
    }
    assertThat(world.cluster.watchers).isEmpty();
    assertThat(world.decisions(Decision.Kind.FAILURE)).isEmpty();
  }

  @Test
  @Execution(CONCURRENT)
  void closeReportsACallThatWillNotEndAndLeavesTheHostsExecutorsRunning()
      throws InterruptedException {
    ScheduledExecutorService hosts = Executors.newScheduledThreadPool(4);
    slow.onRefresh = hang;
    Autoscaler autoscaler = builder().executor(hosts).scheduler(hosts).build();
    autoscaler.start();
    entered.await();

    autoscaler.close();

    assertThat(world.decisions(Decision.Kind.FAILURE))
        .singleElement()
        .asString()
        .contains("reading group slow");
    assertThat(hosts.isShutdown()).isFalse();
    hosts.shutdown();
  }

  @Test
  void whatASingleStepBeganIsFinishedBeforeCloseReturns() {
    world.pend(1, gpus(1));

    try (Autoscaler autoscaler = onOwnThreads()) {
      autoscaler.step();
    }

    assertThat(slow.target).isEqualTo(1);
  }

  private Autoscaler onOwnThreads() {
    return builder().build();
  }

  private Autoscaler.Builder builder() {
    return world.builderOnOwnThreads();
  }
}
