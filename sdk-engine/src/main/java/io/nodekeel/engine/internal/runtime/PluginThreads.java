package io.nodekeel.engine.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Runs the policy and the listeners away from the pass, on threads that no hung call can use up. A
 * host whose executor keeps calls on the thread of the pass wants a single-threaded, repeatable
 * run, so there they stay on that thread too. Thread-safe.
 */
public final class PluginThreads implements Executor {
  private final Executor own;
  private final Set<Thread> busy = ConcurrentHashMap.newKeySet();
  private volatile boolean someCallRanInline;
  private volatile boolean someCallRanElsewhere;

  public PluginThreads(Executor own) {
    this.own = own;
  }

  /** Wraps the executor for calls, to detect whether it runs them on the calling thread. */
  public Executor observing(Executor calls) {
    return call -> {
      Thread starter = Thread.currentThread();
      calls.execute(
          () -> {
            if (Thread.currentThread().equals(starter)) {
              someCallRanInline = true;
            } else {
              someCallRanElsewhere = true;
            }
            call.run();
          });
    };
  }

  @Override
  public void execute(Runnable task) {
    if (someCallRanInline && !someCallRanElsewhere) {
      task.run();
      return;
    }
    own.execute(
        () -> {
          busy.add(Thread.currentThread());
          try {
            task.run();
          } finally {
            busy.remove(Thread.currentThread());
          }
        });
  }

  /** Whether the caller is a policy or listener on one of these threads. */
  public boolean ownsCurrentThread() {
    return busy.contains(Thread.currentThread());
  }
}
