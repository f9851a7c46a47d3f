package io.nodekeel.engine.internal;

import static com.google.common.base.Preconditions.checkState;
import static io.nodekeel.engine.internal.log.EngineLog.LOG;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.ProviderSource;
import io.nodekeel.engine.internal.log.UntrustedText;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.PluginThreads;
import io.nodekeel.engine.internal.runtime.TimedProvider;
import io.nodekeel.engine.internal.runtime.TimingListener;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs passes one at a time, for the loop or for a host, and ends all work on close. */
public final class Engine implements AutoCloseable {

  /**
   * How long to wait for groups to be refreshed. A plan made before the cheapest group has answered
   * would buy from a more expensive one.
   */
  private static final Duration REFRESH_WAIT = Duration.ofSeconds(5);

  private static final Duration LISTENER_WAIT = Duration.ofSeconds(2);

  /** For each stage of closing. */
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

  /** For all stages but the listeners', so that closing takes twenty seconds at most. */
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(14);

  /** How soon a host that steps by hand is asked back while something is awaited. */
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private static final Reason NOT_LEADING =
      Reason.of(Reason.Code.PAUSED, "This autoscaler does not lead.");

  /** What an engine is made of. */
  public record Parts(
      Settings settings,
      Cluster cluster,
      CloudProvider provider,
      ProviderSource source,
      ScalingPolicy policy,
      ProviderContext host,
      Fence fence,
      PluginThreads pluginThreads,
      List<AutoscalerListener> listeners) {
    Optional<TimingListener> timings() {
      return listeners.stream()
          .filter(TimingListener.class::isInstance)
          .map(TimingListener.class::cast)
          .findFirst();
    }

    /** The provider, with its calls timed if a listener wants that. */
    CloudProvider timedProvider() {
      return timings()
          .<CloudProvider>map(listener -> new TimedProvider(provider, listener, host.clock()))
          .orElse(provider);
    }
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Parts parts;
  private final Duration longestPause;
  private final boolean dryRun;
  private final Calls cloudCalls;
  private final Calls clusterCalls;
  private final PolicyRunner policy;
  private final Listeners listeners;
  private final DecisionPublisher publisher;
  private final Reconciler reconciler;
  private @Nullable Instant loopStartedAt;
  private boolean loopHasPlanned;
  private volatile boolean closed;

  /** Creates an engine that runs {@code wakeLoop} whenever a call ends between passes. */
  public Engine(Parts parts, Runnable wakeLoop) {
    this.parts = parts;
    longestPause = parts.settings().get(EngineSettings.REFRESH_INTERVAL);
    dryRun = parts.settings().get(EngineSettings.DRY_RUN);
    Duration timeout = parts.settings().get(EngineSettings.CALL_TIMEOUT);
    UnaryOperator<String> redactor = parts.source().redactor(parts.host().settings());
    Executor executor = parts.pluginThreads().observing(parts.host().executor());
    cloudCalls = new Calls(executor, timeout, redactor, wakeLoop);
    clusterCalls = new Calls(executor, timeout, redactor, wakeLoop);
    policy =
        new PolicyRunner(
            parts.policy(),
            parts.pluginThreads(),
            parts.settings().get(EngineSettings.POLICY_TIMEOUT));
    listeners = new Listeners(parts.listeners(), parts.pluginThreads(), timeout);
    publisher = new DecisionPublisher(listeners);
    reconciler = new Reconciler(parts, cloudCalls, clusterCalls, policy, publisher);
  }

  public PassResult preview() {
    return runForHost(/* mayAct= */ false, pass -> reconciler.preview(pass).withProblemsOf(pass));
  }

  public PassResult step() {
    PassResult result = runForHost(!dryRun, pass -> run(pass, /* mayDefer= */ false));
    listeners.awaitDelivery(LISTENER_WAIT);
    return result;
  }

  public boolean isDryRun() {
    return dryRun;
  }

  public void setBrake(Brake brake) {
    reconciler.setBrake(brake);
  }

  /** Runs a pass that waits for nothing, and returns when the next is due. */
  public Instant runLoopPass() {
    lock.lock();
    try {
      Pass pass = newPass(!dryRun);
      if (!closed) {
        runForLoop(pass);
        parts
            .timings()
            .ifPresent(
                timings ->
                    timings.onPassTimed(
                        Duration.between(pass.now(), parts.host().clock().instant())));
      }
      return pass.nextAt();
    } finally {
      lock.unlock();
    }
  }

  /** Whether calls to the cluster have been put off since this was last asked. */
  public boolean takeBacklog() {
    return clusterCalls.takeBacklog();
  }

  private void runForLoop(Pass pass) {
    try {
      reconciler.observe(pass);
      loopStartedAt = requireNonNullElse(loopStartedAt, pass.now());
      if (loopHasPlanned
          || !reconciler.isAwaiting(pass)
          || pass.isDue(loopStartedAt.plus(REFRESH_WAIT))) {
        loopHasPlanned |= run(pass, /* mayDefer= */ true).skipped().isEmpty();
      }
    } catch (RuntimeException | Error e) {
      pass.announceFailure(
          "engine", Reason.Code.OTHER, "A pass failed: " + UntrustedText.describe(e));
      throw e;
    }
  }

  private Result run(Pass pass, boolean mayDefer) {
    cloudCalls.inspect(pass);
    clusterCalls.inspect(pass);
    listeners.inspect(pass);
    Result result;
    if (dryRun) {
      result = reconciler.dryRun(pass, mayDefer);
    } else {
      result =
          parts.fence().isOpen()
              ? reconciler.act(pass, mayDefer)
              : Result.skipped(Snapshot.EMPTY, NOT_LEADING);
    }
    result = result.withProblemsOf(pass);
    publisher.publishPass(result.withNextPassAt(pass.nextAt()));
    return result;
  }

  @Override
  public void close() {
    closed = true;
    // Hosts often close on an interrupted thread. Clear the flag so that the journal is still
    // written.
    boolean interrupted = Thread.interrupted();
    try {
      endWork(Stopwatch.createStarted());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void endWork(Stopwatch spent) {
    // A host that is shutting down may have stopped its executor first.
    cloudCalls.fallBackOn(parts.pluginThreads());
    boolean locked = awaitEndOfPass();
    try {
      Pass pass = newPass(/* mayAct= */ true);
      // A change that is cut off has an unknown outcome, so each gets a moment to finish.
      awaitCalls(cloudCalls, spent);
      clusterCalls.interruptAll();
      cloudCalls.interruptAll();
      if (locked) {
        reconciler.flushJournal(pass);
      } else {
        LOG.warn("A pass is still running after close; something blocks its thread");
      }
      awaitCalls(cloudCalls, spent);
      if (parts.source().owned()) {
        Call<Boolean> closing =
            cloudCalls.start(pass.now(), () -> "closing the provider", this::closeProvider);
        awaitCalls(cloudCalls, spent);
        if (closing.isDone() && closing.result().isEmpty()) {
          pass.announceFailure("close", Reason.Code.CLOUD_ERROR, closing.error().message());
        }
      }
      awaitCalls(clusterCalls, spent);
      for (Call<?> call :
          Iterables.concat(cloudCalls.stillRunning(), clusterCalls.stillRunning())) {
        pass.announceFailure(
            "close",
            Reason.Code.TIMED_OUT,
            "A thread is still held by " + call + ", which ignores interrupts.");
      }
      if (policy.holdsThread()) {
        pass.announceFailure(
            "close",
            Reason.Code.TIMED_OUT,
            "A thread is still held by the policy, which ignores interrupts.");
      }
      listeners.close(pass);
    } finally {
      if (locked) {
        lock.unlock();
      }
    }
  }

  /** Takes the lock, if need be by giving up on the policy, and says whether that worked. */
  private boolean awaitEndOfPass() {
    if (Uninterruptibles.tryLockUninterruptibly(lock, CLOSE_WAIT)) {
      return true;
    }
    policy.giveUp();
    return Uninterruptibles.tryLockUninterruptibly(lock, CLOSE_WAIT);
  }

  private boolean closeProvider() {
    parts.provider().close();
    return true;
  }

  private static void awaitCalls(Calls calls, Stopwatch spent) {
    calls.awaitUninterruptibly(
        () -> calls.runningCount() == 0,
        Comparators.min(CLOSE_WAIT, LONGEST_CLOSE.minus(spent.elapsed())));
  }

  private PassResult runForHost(boolean mayAct, Function<Pass, Result> work) {
    checkState(
        !lock.isHeldByCurrentThread() && !parts.pluginThreads().ownsCurrentThread(),
        "a listener or policy cannot run a pass");
    lock.lock();
    try {
      checkState(!closed, "the autoscaler is closed");
      Pass pass = observeAndAwaitRefresh(mayAct);
      Result result = work.apply(pass);
      if (result.skipped().isPresent()
          || cloudCalls.runningCount() + clusterCalls.runningCount() > 0
          || reconciler.isAwaiting(pass)) {
        pass.wakeAt(pass.now().plus(POLL_INTERVAL));
      }
      return result.withNextPassAt(Comparators.max(pass.nextAt(), pass.now()));
    } finally {
      lock.unlock();
    }
  }

  /**
   * Waits only for refreshes that this call started, so a hung refresh delays the host once and not
   * on every step.
   */
  private Pass observeAndAwaitRefresh(boolean mayAct) {
    Stopwatch waited = Stopwatch.createStarted();
    boolean wasAwaiting = cloudCalls.runningCount() > 0;
    while (true) {
      long ended = cloudCalls.endedCount();
      Pass pass = newPass(mayAct);
      reconciler.observe(pass);
      if (wasAwaiting
          || !reconciler.isAwaiting(pass)
          || !cloudCalls.await(
              () -> cloudCalls.endedCount() != ended, REFRESH_WAIT.minus(waited.elapsed()))) {
        return pass;
      }
    }
  }

  private Pass newPass(boolean mayAct) {
    return new Pass(parts.host().clock().instant(), mayAct, longestPause, publisher::publish);
  }
}
