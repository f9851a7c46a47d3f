package io.nodekeel.kubernetes;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.MeterRegistry;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.api.ApiServer;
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
import java.util.function.BooleanSupplier;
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

  /** The Lease is held across a reload, so the keys that describe it cannot change. */
  private static final ImmutableList<Setting<?>> LEASE_SETTINGS =
      ImmutableList.<Setting<?>>builder()
          .addAll(Identity.SETTINGS)
          .add(LeaderElection.LEASE_DURATION)
          .build();

  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration PATIENCE_ON_CLOSE = Duration.ofSeconds(3);

  /** A loop that is this late for a pass is stuck. */
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(3);

  /** What a reload replaces. */
  private record Configuration(Settings settings, KubernetesCluster cluster, boolean dryRun) {}

  private final KubernetesClient client;
  private final Clock clock;
  private final ClassLoader loader;
  private final Consumer<Autoscaler.Builder> adjustment;
  private final StateStore store;
  private final Gauges gauges;
  private final Reporter reporter;
  private final LeaderElection election;
  private final LeaderRunner runner;
  private final ScheduledThreadPoolExecutor chores;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Object reloading = new Object();
  private volatile Configuration current;
  private volatile @Nullable String reloadFailure;
  private volatile Instant termStartedAt;

  private KubernetesAutoscaler(Builder builder) {
    client = builder.client;
    Settings settings = builder.settings;
    adjustment = builder.adjustment;
    loader = builder.loader;
    clock = builder.clock;
    termStartedAt = clock.instant();
    Identity identity = Identity.of(client, settings);

    election =
        new LeaderElection(
            client,
            identity.namespace(),
            identity.name(),
            identity.replica(),
            settings.get(LeaderElection.LEASE_DURATION));
    gauges = builder.gauges.apply(identity.name());
    reporter = new Reporter(client, identity, gauges, clock);
    try {
      current = check(settings, Optional.empty());
    } catch (RuntimeException | Error e) {
      gauges.close();
      throw e;
    }
    reporter.lookUpIn(current.cluster());

    store = new ConfigMapStore(client, identity.namespace(), identity.name() + "-state");
    BrakeMap brakeMap = new BrakeMap(client, identity.namespace(), identity.name() + "-brake");
    runner =
        new LeaderRunner(
            () -> isDryRun() ? OptionalLong.of(0) : election.term(),
            this::beginTerm,
            () -> isDryRun() ? BrakeMap.ReadResult.NONE : brakeMap.read());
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
        .addAll(LEASE_SETTINGS)
        .add(Reporter.WRITES_EVENTS)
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

  /**
   * Replaces all of the builder's settings with those that {@code source} gives, and blocks until
   * they are in force. The replica keeps its lease and its meters, and starts a new engine, which
   * takes over as a successor would.
   *
   * <p>If {@code source} throws or its settings are bad, the old ones stay, and {@link #health} has
   * that among its problems until a reload succeeds.
   *
   * @throws ConfigException if a setting is unknown, missing or bad, or if {@code
   *     kubernetes.namespace}, {@code kubernetes.name} or {@code kubernetes.lease-duration} differs
   * @throws IllegalStateException after {@link #close}
   */
  public void reload(Supplier<Settings> source) {
    synchronized (reloading) {
      checkState(!closed.get(), "the autoscaler is closed");
      Configuration old = current;
      Configuration next = checkChange(source, old);
      runner.restart(
          () -> {
            current = next;
            reporter.lookUpIn(next.cluster());
          });
      reloadFailure = null;
      if (!next.cluster().equals(old.cluster())) {
        old.cluster().close();
        // A close during the reload may have ended only the old watches.
        if (closed.get()) {
          next.cluster().close();
        }
      }
      LOG.info("The changed settings are in force");
      announceDryRun();
    }
  }

  /** Whether the setting {@code dry-run} makes it change nothing. */
  public boolean isDryRun() {
    return current.dryRun();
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
    KubernetesCluster cluster = current.cluster();
    cluster.trouble().ifPresent(problems::add);
    election.trouble().ifPresent(problems::add);
    boolean ready = problems.isEmpty();
    problems.addAll(cluster.warnings());
    runner.troubles().forEach(problems::add);
    Optional.ofNullable(reloadFailure).ifPresent(problems::add);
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
    KubernetesCluster cluster = current.cluster();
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
    every(TICK, this::compete);
    every(TICK, this::report);
    every(TICK, () -> reporter.answerRequests(this::mayWrite));
    announceDryRun();
    return this;
  }

  private void compete() {
    if (isDryRun()) {
      election.stepDown();
    } else {
      election.campaign();
    }
  }

  private void announceDryRun() {
    if (isDryRun()) {
      LOG.info("This is a dry run: nothing is written to the cluster or the cloud");
    }
  }

  private Configuration checkChange(Supplier<Settings> source, Configuration old) {
    try {
      Settings settings = source.get();
      for (Setting<?> fixed : LEASE_SETTINGS) {
        if (differs(fixed, old.settings(), settings)) {
          throw new ConfigException(
              "setting '" + fixed.key() + "' can be changed only by a restart");
        }
      }
      boolean sameView =
          KubernetesCluster.settings().stream()
              .noneMatch(setting -> differs(setting, old.settings(), settings));
      return check(settings, sameView ? Optional.of(old.cluster()) : Optional.empty());
    } catch (RuntimeException e) {
      String failure =
          PlainText.of(
              "The changed settings are refused, and the old ones stay: "
                  + (e instanceof KubernetesClientException
                      ? ApiServer.describe(e)
                      : e.getMessage()));
      if (!failure.equals(reloadFailure)) {
        LOG.error("{}", failure);
      }
      reloadFailure = failure;
      throw e;
    }
  }

  private static boolean differs(Setting<?> setting, Settings before, Settings after) {
    return setting.defaultText().isPresent()
        ? !before.get(setting).equals(after.get(setting))
        : !before.find(setting).equals(after.find(setting));
  }

  /** Builds an engine on trial, since a standby must not find out on taking over that it cannot. */
  private Configuration check(Settings settings, Optional<KubernetesCluster> followed) {
    KubernetesCluster cluster =
        followed.orElseGet(
            () -> KubernetesCluster.start(client, settings, clock, reporter::onWarning));
    try (Autoscaler trial = engine(settings, cluster).leadership(() -> false).build()) {
      return new Configuration(settings, cluster, trial.isDryRun());
    } catch (RuntimeException | Error e) {
      if (followed.isEmpty()) {
        cluster.close();
      }
      throw e;
    }
  }

  private Autoscaler.Builder engine(Settings settings, KubernetesCluster cluster) {
    Autoscaler.Builder engine =
        Autoscaler.builder()
            .settings(settings)
            .hostSettings(settings())
            .clock(clock)
            .classLoader(loader);
    adjustment.accept(engine);
    return engine.cluster(cluster);
  }

  private Autoscaler beginTerm(BooleanSupplier leads) {
    Autoscaler.Builder engine = engine(current.settings(), current.cluster());
    if (!isDryRun()) {
      engine.stateStore(store).leadership(leads);
    }
    termStartedAt = clock.instant();
    reporter.startTerm();
    return engine.listener(reporter).build();
  }

  private boolean mayWrite() {
    return runner.isLeading() && !isDryRun();
  }

  private void report() {
    if (mayWrite()) {
      reporter.write(health(), runner.brake(), current.settings());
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
     * #start}, and again for each reload and each time that this replica takes the lead. The
     * cluster, state store and leadership are ours.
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
