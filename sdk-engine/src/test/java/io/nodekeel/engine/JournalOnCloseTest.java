package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Closing writes what the journal lacks, however the host shuts down. */
class JournalOnCloseTest {
  private static final String JOURNAL = "engine.journal";

  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);
  private final FaultyStore texts = new FaultyStore();

  @Test
  void onAnInterruptedThreadThatRunsTheCalls() throws IOException {
    world.store = texts;
    world.step();
    group.addNode();
    world.runMinutes(1);
    world.cluster.bind("a-1", pod("busy", cpus(16)));
    String before = texts.read(JOURNAL).orElseThrow();
    world.step();
    assertThat(texts.read(JOURNAL)).contains(before);

    assertThat(closeInterrupted(world.autoscaler())).isTrue();

    assertThat(before).contains("a-1");
    assertThat(texts.read(JOURNAL).orElse("")).doesNotContain("unneeded%2Fa-1");
  }

  @Test
  void whileASaveHangsAndAfterTheHostsExecutorHasStopped() throws Exception {
    CountDownLatch saving = new CountDownLatch(1);
    world.store = mock(StateStore.class, delegatesTo(texts));
    doAnswer(
            call -> {
              saving.countDown();
              new CountDownLatch(1).await();
              return false;
            })
        .doAnswer(delegatesTo(texts))
        .when(world.store)
        .compareAndSet(eq(JOURNAL), any(), any());
    ExecutorService threads = Executors.newCachedThreadPool();
    world.executor = threads;
    group.addNode();
    world.stepUntil(world.autoscaler(), () -> saving.getCount() == 0);
    threads.shutdown();

    assertThat(closeInterrupted(world.autoscaler())).isTrue();

    assertThat(texts.read(JOURNAL)).get().asString().contains("unneeded%2Fa-1");
  }

  @Test
  void whenTheInterruptComesWhileTheStoreIsSlow() throws Exception {
    Thread closer = Thread.currentThread();
    AtomicBoolean closing = new AtomicBoolean();
    world.store = mock(StateStore.class, delegatesTo(texts));
    doAnswer(
            call -> {
              if (!closing.get()) {
                throw new IOException("not yet");
              }
              closer.interrupt();
              await()
                  .until(
                      () ->
                          !closer.isInterrupted()
                              && closer.getState() == Thread.State.TIMED_WAITING);
              return delegatesTo(texts).answer(call);
            })
        .when(world.store)
        .compareAndSet(eq(JOURNAL), any(), any());
    group.addNode();
    Autoscaler autoscaler = world.builderOnOwnThreads().build();
    world.stepUntil(autoscaler, () -> !world.failures().isEmpty());
    closing.set(true);

    autoscaler.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(texts.read(JOURNAL)).get().asString().contains("unneeded%2Fa-1");
  }

  /** Says whether the thread was still interrupted afterwards. */
  private static boolean closeInterrupted(Autoscaler autoscaler) {
    Thread.currentThread().interrupt();
    autoscaler.close();
    return Thread.interrupted();
  }
}
