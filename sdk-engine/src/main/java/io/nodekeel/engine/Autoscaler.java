package io.nodekeel.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.Engine;
import io.nodekeel.engine.internal.Fence;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.PolicyPlugins;
import io.nodekeel.engine.internal.config.ProviderSource;
import io.nodekeel.engine.internal.runtime.Loop;
import io.nodekeel.engine.internal.runtime.OwnThreads;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Scales one cluster's node groups. Thread-safe.
 *
 * <pre>{@code
 * try (Autoscaler autoscaler =
 *     Autoscaler.builder().cluster(cluster).settings(SettingsFile.read(path)).build()) {
 *   autoscaler.start();
 *   shutdown.await();
 * }
 * }</pre>
 *
 * <p>A host can {@linkplain #plan look}, take {@linkplain #step single steps}, or {@linkplain
 * #start start the loop}. Calls to the cloud and the cluster run on the executor, and later passes
 * pick up their results.
 *
 * <p>A provider, policy or listener that throws, hangs or answers nonsense costs one thread for
 * each hung call and is reported as a {@link Decision.Kind#FAILURE}; the rest carries on.
 * Autoscalers share no state, so a JVM may hold several.
 */
public final class Autoscaler implements AutoCloseable {
  private final Engine engine;
  private final Loop loop;
  private final Cluster cluster;
  private final CloudProvider provider;
  private final OwnThreads ownThreads;
  private final @Nullable ScheduledExecutorService hostScheduler;
  private Cluster.@Nullable Subscription subscription;
  private boolean closed;

  private Autoscaler(Builder builder, Engine.Parts parts, OwnThreads ownThreads) {
    cluster = parts.cluster();
    provider = parts.provider();
    this.ownThreads = ownThreads;
    hostScheduler = builder.scheduler;
    loop = new Loop(builder.clock);
    engine = new Engine(parts, loop::wake);
  }

  /** Starts describing an autoscaler. Only the cluster and a provider have no default. */
  public static Builder builder() {
    return new Builder();
  }

  /** The provider in use, whether it was given or found by name. */
  public CloudProvider provider() {
    return provider;
  }

  /**
   * Says what a step would do now. It reads the cloud, but changes nothing there, in the cluster,
   * in the state store or in the policy's timers and memory.
   *
   * @throws IllegalStateException after {@link #close}, or from within a listener
   */
  public PassResult plan() {
    return engine.preview();
  }

  /**
   * Runs one pass: reads, plans, and begins the plan's actions. A drain or a purchase takes several
   * passes, so call again at {@link PassResult#nextPassAt}. Like {@link #plan}, it waits up to five
   * seconds for groups whose state is unknown or stale, up to {@code policy-timeout} for the
   * policy, and for no other call. It then gives the listeners two seconds to hear of the pass.
   *
   * @throws IllegalStateException after {@link #close}, or from within a listener
   */
  public PassResult step() {
    return engine.step();
  }

  /** Whether the setting {@code dry-run} makes its steps and its loop change nothing. */
  public boolean isDryRun() {
    return engine.isDryRun();
  }

  /** Replaces the brake. It counts from the next pass, which the loop then runs at once. */
  public void brake(Brake brake) {
    engine.setBrake(requireNonNull(brake));
    loop.wake();
  }

  /**
   * Starts the loop, which runs a pass whenever the cluster changes or something falls due.
   *
   * @throws IllegalStateException if it was started or closed before
   */
  public synchronized void start() {
    checkState(!closed, "the autoscaler is closed");
    checkState(subscription == null, "the autoscaler is already started");
    subscription = cluster.watch(loop::wake);
    loop.start(
        hostScheduler != null ? hostScheduler : ownThreads.scheduler(),
        engine::runLoopPass,
        engine::takeBacklog);
  }

  /**
   * Stops the loop, interrupts calls that do not end within two seconds, and ends our threads,
   * within twenty seconds. Listeners hear of any thread that a plug-in does not let go of. Closes a
   * provider that was made from settings, and nothing that the host passed in. The next autoscaler
   * on the same cluster and state store finishes or releases what is left half done. Idempotent.
   */
  @Override
  public void close() {
    Cluster.Subscription watch;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      watch = subscription;
    }
    loop.stop();
    try (ownThreads;
        engine) {
      if (watch != null) {
        watch.close();
      }
    }
  }

  /** Builds an {@link Autoscaler}. Not thread-safe. */
  public static final class Builder {
    private final List<AutoscalerListener> listeners = new ArrayList<>();
    private final List<Setting<?>> hostSettings = new ArrayList<>();
    private BooleanSupplier leads = () -> true;
    private Settings settings = Settings.EMPTY;
    private Clock clock = Clock.systemUTC();
    private @Nullable Cluster cluster;
    private @Nullable CloudProvider provider;
    private @Nullable ScalingPolicy policy;
    private @Nullable Executor executor;
    private @Nullable ScheduledExecutorService scheduler;
    private @Nullable StateStore stateStore;
    private @Nullable ClassLoader classLoader;

    private Builder() {}

    /** Required. */
    public Builder cluster(Cluster cluster) {
      this.cluster = requireNonNull(cluster);
      return this;
    }

    /** Adds a layer of settings, which overrides those added before it. */
    public Builder settings(Settings layer) {
      settings = settings.overriddenBy(layer);
      return this;
    }

    /**
     * Declares keys that the host reads from the same settings, so that they are not refused. Those
     * of Nodekeel's other modules need no declaration.
     */
    public Builder hostSettings(Collection<? extends Setting<?>> declared) {
      hostSettings.addAll(declared);
      return this;
    }

    /**
     * For one of several replicas: while this says false, nothing is planned and no change is
     * begun. It is asked before each change, on any thread, and must not block. Build a new
     * autoscaler for each term of leadership, since stored state is read once.
     */
    public Builder leadership(BooleanSupplier leads) {
      this.leads = requireNonNull(leads);
      return this;
    }

    /**
     * Uses this provider in place of the one that {@code provider.name} would find. The settings
     * may still have that one's keys.
     */
    public Builder provider(CloudProvider provider) {
      this.provider = requireNonNull(provider);
      return this;
    }

    /** Uses this policy in place of the one that the setting {@code policy} names. */
    public Builder policy(ScalingPolicy policy) {
      this.policy = requireNonNull(policy);
      return this;
    }

    /** Adds a listener. */
    public Builder listener(AutoscalerListener listener) {
      listeners.add(requireNonNull(listener));
      return this;
    }

    /** The system clock by default. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock);
      return this;
    }

    /**
     * Runs calls that block: one for each group at most, and about twenty more. With fewer threads,
     * a slow group can delay others. By default the autoscaler has a pool of its own.
     *
     * <p>The policy and each listener get a thread of ours, unless the executor runs calls on the
     * thread of the pass, as {@code Runnable::run} does. Then they run there too: no thread is
     * made, a run on an injected clock is repeatable, and nothing that hangs can be interrupted.
     */
    public Builder executor(Executor executor) {
      this.executor = requireNonNull(executor);
      return this;
    }

    /** Runs the loop's passes. By default {@link Autoscaler#start} makes a thread for them. */
    public Builder scheduler(ScheduledExecutorService scheduler) {
      this.scheduler = requireNonNull(scheduler);
      return this;
    }

    /** Keeps intents, timers and backoffs across restarts. In memory by default. */
    public Builder stateStore(StateStore stateStore) {
      this.stateStore = requireNonNull(stateStore);
      return this;
    }

    /**
     * Where providers and policies are looked for. The calling thread's context class loader by
     * default.
     */
    public Builder classLoader(ClassLoader classLoader) {
      this.classLoader = requireNonNull(classLoader);
      return this;
    }

    /**
     * Checks the settings and creates the provider. Calls neither the cloud nor the cluster.
     *
     * @throws ConfigException if a setting is unknown, missing or bad
     */
    public Autoscaler build() {
      checkState(cluster != null, "an autoscaler needs a cluster");

      PolicyPlugins policies = new PolicyPlugins(loader());
      List<Setting<?>> otherKeys = new ArrayList<>(policies.keysFor(settings));
      otherKeys.addAll(hostSettings);
      ProviderSource source =
          provider != null
              ? ProviderSource.given(provider, settings, loader())
              : ProviderSource.named(settings, otherKeys, loader());
      EngineSettings.validate(settings, source.settings(), otherKeys);
      policies.validateChoice(settings);
      Fence fence = new Fence(leads);
      ScalingPolicy chosen =
          policy != null
              ? policy
              : Policies.create(settings.get(EngineSettings.POLICY), settings, policies);
      OwnThreads ownThreads = new OwnThreads();
      ProviderContext context =
          ProviderContext.of(
              settings.section("provider"),
              clock,
              executor != null ? executor : ownThreads.executor(),
              fence.around(stateStore != null ? stateStore : StateStore.inMemory()));
      try {
        Engine.Parts parts =
            new Engine.Parts(
                settings,
                cluster,
                source.create(context),
                source,
                chosen,
                context,
                fence,
                ownThreads.pluginThreads(),
                List.copyOf(listeners));
        return new Autoscaler(this, parts, ownThreads);
      } catch (RuntimeException | Error e) {
        ownThreads.close();
        throw e;
      }
    }

    private ClassLoader loader() {
      return classLoader != null ? classLoader : Policies.contextClassLoader();
    }
  }
}
