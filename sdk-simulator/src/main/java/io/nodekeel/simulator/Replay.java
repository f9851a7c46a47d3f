package io.nodekeel.simulator;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the real autoscaler over a workload in virtual time. The same input gives the same result.
 * Not thread-safe; everything runs on the thread that calls {@link #run}.
 *
 * <pre>{@code
 * ReplayReport report = Replay.of(Workload.read(jobs, groups)).policy(myPolicy).run();
 * }</pre>
 */
public final class Replay {
  /** The time, as the autoscaler sees it, at which every replay starts. */
  public static final Instant START = VirtualTime.START;

  private final Workload workload;
  private final List<AutoscalerListener> listeners = new ArrayList<>();
  private Settings settings = Settings.EMPTY;
  private Pod.Scoring scoring = Pod.Scoring.PACK;
  private @Nullable ScalingPolicy policy;
  private Consumer<ReplayEvent> events = event -> {};

  private Replay(Workload workload) {
    this.workload = requireNonNull(workload);
  }

  /** A replay under the default settings. It can be run any number of times. */
  public static Replay of(Workload workload) {
    return new Replay(workload);
  }

  /**
   * Adds a layer of the autoscaler's settings. The cloud is always simulated, so {@code dry-run}
   * and the provider's keys have no effect, except for {@code provider.outages} and {@code
   * provider.events}.
   */
  public Replay settings(Settings layer) {
    settings = settings.overriddenBy(layer);
    return this;
  }

  /** Uses this policy in place of the one that the settings name. */
  public Replay policy(ScalingPolicy policy) {
    this.policy = requireNonNull(policy);
    return this;
  }

  /** Chooses the simulated scheduler. It packs by default. */
  public Replay scheduler(Pod.Scoring scoring) {
    this.scoring = requireNonNull(scoring);
    return this;
  }

  /** Adds a listener to the autoscaler. */
  public Replay listener(AutoscalerListener listener) {
    listeners.add(requireNonNull(listener));
    return this;
  }

  /** Adds a consumer of what happens in the simulated world. If it throws, so does {@link #run}. */
  public Replay onEvent(Consumer<ReplayEvent> consumer) {
    events = events.andThen(consumer);
    return this;
  }

  /**
   * Runs until every job that can run has finished and the groups are back at their minimum.
   *
   * @throws ConfigException if the settings are bad
   * @throws IllegalStateException if the policy throws, or the autoscaler ends a pod that it must
   *     not
   */
  public ReplayReport run() {
    Autoscaler.Builder builder = Autoscaler.builder();
    listeners.forEach(builder::listener);
    return new ReplayRun(workload, scoring, events)
        .run(policy == null ? builder : builder.policy(policy), settings);
  }
}
