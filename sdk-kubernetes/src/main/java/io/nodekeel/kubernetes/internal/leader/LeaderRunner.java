package io.nodekeel.kubernetes.internal.leader;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Brake;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.store.BrakeMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs an engine for each term of leadership, under the operator's brake. Thread-safe. */
public final class LeaderRunner {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderRunner.class);

  private record Running(long term, Autoscaler engine) {}

  private final Supplier<OptionalLong> leadership;
  private final Function<BooleanSupplier, Autoscaler> engines;
  private final Supplier<BrakeMap.ReadResult> brakeMap;

  /** Held while an engine is stopped or started, so that two never run at once. */
  private final Object transition = new Object();

  private volatile @Nullable Running running;
  private volatile @Nullable String failure;
  private volatile @Nullable String brakeFailure;
  private volatile BrakeMap.ReadResult mapBrake = BrakeMap.ReadResult.NONE;
  private Brake hostBrake = Brake.RELEASED;
  private boolean closed;

  /** {@code engines} builds an engine that acts while the given condition holds. */
  public LeaderRunner(
      Supplier<OptionalLong> leadership,
      Function<BooleanSupplier, Autoscaler> engines,
      Supplier<BrakeMap.ReadResult> brakeMap) {
    this.leadership = leadership;
    this.engines = engines;
    this.brakeMap = brakeMap;
  }

  /**
   * Stops the engine of a term that has ended, starts one for a term that has begun, and reads the
   * brake. Blocks.
   */
  public void reconcile() {
    synchronized (transition) {
      if (running != null && !isLeading()) {
        LOG.warn("The lease is lost; this replica stands by");
        stopEngine();
      }
      OptionalLong term = leadership.get();
      // An engine that started before the brake was read could undo an operator's pause.
      if (term.isPresent() && readBrake() && running == null) {
        startEngine(term.getAsLong());
      }
    }
  }

  /** Stops the engine, makes a change, and starts another engine if this replica leads. Blocks. */
  public void restart(Runnable change) {
    synchronized (transition) {
      stopEngine();
      change.run();
      reconcile();
    }
  }

  public boolean isLeading() {
    Running current = running;
    return current != null && holds(current.term());
  }

  public synchronized void setHostBrake(Brake brake) {
    hostBrake = brake;
    applyBrake();
  }

  public synchronized Brake brake() {
    return hostBrake.and(mapBrake.brake());
  }

  public Stream<String> troubles() {
    return Stream.of(
            Optional.ofNullable(failure), Optional.ofNullable(brakeFailure), mapBrake.flaw())
        .flatMap(Optional::stream);
  }

  /** Stops the engine, and starts no other. Blocks for as long as closing an engine does. */
  public void close() {
    synchronized (this) {
      closed = true;
    }
    stopEngine();
  }

  private boolean holds(long term) {
    return leadership.get().equals(OptionalLong.of(term));
  }

  private boolean readBrake() {
    try {
      BrakeMap.ReadResult latest = brakeMap.get();
      brakeFailure = null;
      if (!latest.equals(mapBrake)) {
        mapBrake = latest;
        latest.flaw().ifPresent(flaw -> LOG.error("{}", flaw));
        applyBrake();
      }
      return true;
    } catch (KubernetesClientException e) {
      brakeFailure = report(brakeFailure, "The brake cannot be read: " + ApiServer.describe(e));
      return false;
    }
  }

  private void startEngine(long term) {
    try {
      Autoscaler engine = engines.apply(() -> holds(term));
      failure = null;
      synchronized (this) {
        if (!closed) {
          engine.brake(brake());
          engine.start();
          running = new Running(term, engine);
          LOG.info("The autoscaler has started");
          return;
        }
      }
      engine.close();
    } catch (RuntimeException | Error e) {
      failure = report(failure, "The autoscaler cannot start: " + PlainText.of(e.toString()));
    }
  }

  private void stopEngine() {
    Running ended;
    synchronized (this) {
      ended = running;
      running = null;
    }
    if (ended != null) {
      ended.engine().close();
    }
  }

  private synchronized void applyBrake() {
    Running current = running;
    if (current != null) {
      current.engine().brake(brake());
    }
  }

  private static String report(@Nullable String earlier, String trouble) {
    if (!trouble.equals(earlier)) {
      LOG.error("{}", trouble);
    }
    return trouble;
  }
}
