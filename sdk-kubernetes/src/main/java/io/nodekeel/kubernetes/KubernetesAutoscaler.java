package io.nodekeel.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.fake.FakeFleet;
import io.nodekeel.kubernetes.internal.leader.Identity;
import io.nodekeel.kubernetes.internal.leader.LeaderElection;
import io.nodekeel.kubernetes.internal.leader.LeaderRunner;
import io.nodekeel.kubernetes.internal.report.Gauges;
import io.nodekeel.kubernetes.internal.report.MicrometerGauges;
import io.nodekeel.kubernetes.internal.store.BrakeMap;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Autoscales a Kubernetes cluster: the engine with a Lease among replicas, state and a brake in
 * ConfigMaps, events, a status and meters. Thread-safe. Several may share a JVM, a client and a
 * meter registry; those with the same {@code kubernetes.namespace} and {@code kubernetes.name} in
 * one cluster are replicas of each other.
 *
 * <pre>{@code
 * try (KubernetesAutoscaler autoscaler =
 *     KubernetesAutoscaler.builder(client).settings(SettingsFile.read(path)).start()) {
 *   shutdown.await();
 * }
 * }</pre>
 */
public final class KubernetesAutoscaler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KubernetesAutoscaler.class);

  private static final Setting<Boolean> EVENTS =
      Setting.flag("kubernetes.events", "Whether events are written.").withDefault("true");

  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration PATIENCE_ON_CLOSE = Duration.ofSeconds(3);

  /** A loop that is this late for a pass is stuck. */
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(3);

  private final Clock clock;
  private final boolean dryRun;
  private final boolean writesEvents;
  private final Gauges gauges;
  private final Reporter reporter;
  private final KubernetesCluster cluster;
  private final LeaderElection election;
  private final LeaderRunner runner;
  private final ScheduledThreadPoolExecutor chores;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile Instant termStartedAt;

  private KubernetesAutoscaler(Builder builder) {
    KubernetesClient client = builder.client;
    Settings settings = builder.settings;
    Consumer<Autoscaler.Builder> adjustment = builder.adjustment;
    clock = builder.clock;
    termStartedAt = clock.instant();
    Identity identity = Identity.of(client, settings);
    writesEvents = settings.get(EVENTS);
    election =
        new LeaderElection(
            client,
            identity.namespace(),
            identity.name(),
            identity.replica(),
            settings.get(LeaderElection.LEASE_DURATION));
    gauges = builder.gauges.apply(identity.name());
    reporter = new Reporter(client, identity, gauges);
    try {
      cluster = KubernetesCluster.start(client, settings, clock, reporter::onWarning);
    } catch (RuntimeException | Error e) {
      gauges.close();
      throw e;
    }
    reporter.lookUpIn(cluster);
    Supplier<Autoscaler.Builder> engine =
        () -> {
          Autoscaler.Builder made =
              Autoscaler.builder()
                  .settings(settings)
                  .hostSettings(settings())
                  .clock(clock)
                  .classLoader(builder.loader);
          adjustment.accept(made);
          return made.cluster(cluster);
        };
    // A standby must not find out on taking over that its settings are bad.
    try (Autoscaler trial = engine.get().leadership(() -> false).build()) {
      dryRun = trial.isDryRun();
    } catch (RuntimeException | Error e) {
      cluster.close();
      gauges.close();
      throw e;
    }
    StateStore store = new ConfigMapStore(client, identity.namespace(), identity.name() + "-state");
    BrakeMap brakeMap = new BrakeMap(client, identity.namespace(), identity.name() + "-brake");
    runner =
        dryRun
            ? new LeaderRunner(
                () -> OptionalLong.of(0),
                leads -> beginTerm(engine.get()),
                () -> BrakeMap.ReadResult.NONE)
            : new LeaderRunner(
                election::term,
                leads -> beginTerm(engine.get().stateStore(store).leadership(leads)),
                brakeMap::read);
    chores =
        new ScheduledThreadPoolExecutor(
            5,
            new ThreadFactoryBuilder()
                .setNameFormat("nodekeel-" + identity.name() + "-%d")
                .setDaemon(true)
                .build());
  }

  /**
   * Starts describing an autoscaler that works through the host's client, which it never closes.
   */
  public static Builder builder(KubernetesClient client) {
    return new Builder(client);
  }

  /** The keys that this module adds to the engine's, all under {@code kubernetes}. */
  public static ImmutableList<Setting<?>> settings() {
    return ImmutableList.<Setting<?>>builder()
        .addAll(Identity.SETTINGS)
        .add(LeaderElection.LEASE_DURATION, EVENTS)
        .addAll(KubernetesCluster.settings())
        .build();
  }

  /**
   * Replaces this replica's brake, which applies together with that of the ConfigMap. It is not
   * stored: to hold every replica across restarts, use the ConfigMap.
   */
  public void brake(Brake brake) {
    runner.setHostBrake(requireNonNull(brake));
  }

  /** Whether the setting {@code dry-run} makes it change nothing. */
  public boolean isDryRun() {
    return dryRun;
  }

  /** How it is doing now. Never blocks, and may be called after {@link #close}. */
  public Health health() {
    boolean leading = runner.isLeading();
    Optional<PassResult> pass = leading ? reporter.lastPass() : Optional.empty();
    Instant due = reporter.nextPlanDue().orElse(termStartedAt);
    boolean stuck = leading && clock.instant().isAfter(due.plus(LONGEST_DELAY));
    List<String> problems = new ArrayList<>();
    if (stuck || closed.get()) {
      problems.add(
          stuck ? "No plan has been made since one was due at " + due + "." : "It is closed.");
    }
    boolean live = problems.isEmpty();
    cluster.trouble().ifPresent(problems::add);
    election.trouble().ifPresent(problems::add);
    boolean ready = problems.isEmpty();
    problems.addAll(cluster.warnings());
    runner.troubles().forEach(problems::add);
    pass.ifPresent(last -> last.problems().forEach(problem -> problems.add(PlainText.of(problem))));
    if (leading) {
      problems.addAll(reporter.troubles());
    }
    return new Health(live, ready, leading, problems);
  }

  /**
   * Stops the engine, then frees the lease so that a standby takes over at once, and ends our
   * threads, within about thirty seconds. An interrupt does not cut it short, and is kept.
   * Idempotent.
   */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    // Hosts often close because they were interrupted, which must not cut any of this short.
    boolean interrupted = Thread.interrupted();
    try (cluster) {
      runner.close();
      chores.execute(election::resign);
      chores.shutdown();
      if (!Uninterruptibles.awaitTerminationUninterruptibly(chores, PATIENCE_ON_CLOSE)) {
        chores.shutdownNow();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(chores, PATIENCE_ON_CLOSE)) {
          LOG.warn("A call to the API server still holds one of our threads");
        }
      }
    } finally {
      gauges.close();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private KubernetesAutoscaler startChores() {
    every(TICK.dividedBy(2), () -> reporter.showMeters(health()));
    every(TICK, runner::reconcile);
    if (dryRun) {
      LOG.info("This is a dry run: nothing is written to the cluster or the cloud");
    } else {
      every(TICK, election::campaign);
      every(TICK, this::report);
      every(TICK, () -> reporter.answerRequests(runner::isLeading));
    }
    return this;
  }

  private Autoscaler beginTerm(Autoscaler.Builder engine) {
    termStartedAt = clock.instant();
    reporter.startTerm();
    return engine.listener(reporter).build();
  }

  private void report() {
    if (runner.isLeading()) {
      reporter.write(health(), runner.brake(), writesEvents, clock.instant());
    }
  }

  private void keepUp(FakeFleet fakes) {
    // Each chore has a thread, so that a slow one cannot delay the lease's renewal.
    chores.setCorePoolSize(chores.getCorePoolSize() + 1);
    every(TICK, () -> fakes.reconcileIf(() -> runner.isLeading() && !isDryRun()));
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The chore reports its own failures, and ends with the pool.
  private void every(Duration pause, Runnable chore) {
    chores.scheduleWithFixedDelay(
        () -> {
          try {
            chore.run();
          } catch (RuntimeException | Error e) {
            LOG.error("A chore failed, and is tried again", e);
          }
        },
        0,
        pause.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  /** Describes a {@link KubernetesAutoscaler}. Not thread-safe. */
  public static final class Builder {
    private final KubernetesClient client;
    private final ClassLoader loader =
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(),
            KubernetesAutoscaler.class.getClassLoader());
    private Settings settings = Settings.EMPTY;
    private Clock clock = Clock.systemUTC();
    private Consumer<Autoscaler.Builder> adjustment = engine -> {};
    private Function<String, Gauges> gauges = name -> Gauges.NONE;

    private @Nullable FakeFleet fakes;

    private Builder(KubernetesClient client) {
      this.client = requireNonNull(client);
    }

    /** Adds a layer of settings, which overrides those added before it. */
    public Builder settings(Settings layer) {
      settings = settings.overriddenBy(layer);
      return this;
    }

    /** The system clock by default. The lease always goes by the system's. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock);
      return this;
    }

    /**
     * Gives the engine a provider, policy, listener or executor. The step runs once in {@link
     * #start}, and again each time that this replica takes the lead. The cluster, state store and
     * leadership are ours.
     */
    public Builder engine(Consumer<Autoscaler.Builder> step) {
      adjustment = adjustment.andThen(step);
      return this;
    }

    /**
     * Registers meters there until the autoscaler closes, with its {@code kubernetes.name} as the
     * tag {@code autoscaler}. Micrometer is needed on the class path only if meters are asked for.
     */
    public Builder meters(MeterRegistry registry) {
      gauges = MicrometerGauges.in(requireNonNull(registry));
      return this;
    }

    /** As {@link #meters(MeterRegistry)} with another tag, for autoscalers that share a name. */
    public Builder meters(MeterRegistry registry, String tag) {
      requireNonNull(tag);
      Function<String, Gauges> tagged = MicrometerGauges.in(requireNonNull(registry));
      gauges = name -> tagged.apply(tag);
      return this;
    }

    /**
     * For a test cluster and the {@code simulated} provider: creates a Node for each simulated
     * machine, and reports the pods that are bound to it as running, though no container starts.
     * {@link #start} then lists the Nodes that an earlier run has left, and so needs the API
     * server.
     */
    public Builder fakeNodes() {
      if (fakes == null) {
        fakes = new FakeFleet(client);
        engine(fakes::attachTo);
      }
      return this;
    }

    /**
     * Checks the settings and starts, without waiting for the API server. See {@link #health} for
     * what goes wrong later.
     *
     * @throws ConfigException if a setting is unknown, missing or bad, or the registry has the
     *     meters of another autoscaler under the same tag
     */
    public KubernetesAutoscaler start() {
      if (fakes != null && !FakeFleet.suits(settings)) {
        throw new ConfigException("fake nodes need setting 'provider.name' to be simulated");
      }
      KubernetesAutoscaler autoscaler = new KubernetesAutoscaler(this).startChores();
      Optional.ofNullable(fakes).ifPresent(autoscaler::keepUp);
      return autoscaler;
    }
  }
}
