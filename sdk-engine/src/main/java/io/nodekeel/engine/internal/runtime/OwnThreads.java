package io.nodekeel.engine.internal.runtime;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import org.slf4j.LoggerFactory;

/** The threads that an autoscaler makes itself. A pool has none until it is used. */
public final class OwnThreads implements AutoCloseable {
  private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(1);

  private final List<ExecutorService> pools = new CopyOnWriteArrayList<>();

  /** Grows as needed; the engine bounds the calls that it has in flight. */
  public Executor executor() {
    return growingPool("nodekeel-call-%d");
  }

  /** For the policy and the listeners, each of which has one task at most. */
  public PluginThreads pluginThreads() {
    return new PluginThreads(growingPool("nodekeel-guest-%d"));
  }

  public ScheduledExecutorService scheduler() {
    ScheduledThreadPoolExecutor pool =
        new ScheduledThreadPoolExecutor(1, daemons("nodekeel-loop-%d"));
    pool.setRemoveOnCancelPolicy(true);
    pools.add(pool);
    return pool;
  }

  @Override
  public void close() {
    pools.forEach(ExecutorService::shutdownNow);
    if (!pools.stream()
        .allMatch(pool -> Uninterruptibles.awaitTerminationUninterruptibly(pool, SHUTDOWN_WAIT))) {
      LoggerFactory.getLogger(OwnThreads.class).warn("A daemon thread is still busy after close");
    }
  }

  private Executor growingPool(String nameFormat) {
    ExecutorService pool = Executors.newCachedThreadPool(daemons(nameFormat));
    pools.add(pool);
    return pool;
  }

  private static ThreadFactory daemons(String nameFormat) {
    return new ThreadFactoryBuilder().setDaemon(true).setNameFormat(nameFormat).build();
  }
}
