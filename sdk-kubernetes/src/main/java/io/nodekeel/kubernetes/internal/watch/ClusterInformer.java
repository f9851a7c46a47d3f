package io.nodekeel.kubernetes.internal.watch;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.engine.Cluster;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.api.ListerWatcher;
import io.nodekeel.kubernetes.internal.api.ReadFailure;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a reflector for each kind, and publishes the view's state once all have synced. Thread-safe.
 */
public final class ClusterInformer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterInformer.class);

  /** A long listing of pods leaves a thread for the other kinds. */
  private static final int REFLECTOR_THREADS = 2;

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  private final ClusterView view;
  private final QueueCycles queueCycles;
  private final ImmutableList<Reflector<?>> reflectors;
  private final ScheduledExecutorService reflectorThreads =
      threads(REFLECTOR_THREADS, "nodekeel-watch-%d");
  private final ScheduledExecutorService publishing = threads(1, "nodekeel-view-%d");
  private final AtomicBoolean publicationDue = new AtomicBoolean();
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private volatile Optional<ClusterState> published = Optional.empty();

  /** Why the view could not be brought up to date the last time. */
  private volatile @Nullable Throwable failure;

  public ClusterInformer(
      ListerWatcher server,
      ObjectParser parser,
      ClusterView view,
      Consumer<ObjectWarning> warnings) {
    this.view = view;
    queueCycles = new QueueCycles(view, warnings);
    ViewUpdater updater = new ViewUpdater(view, warnings, this::publishSoon);
    OutageLog outages = new OutageLog();
    reflectors =
        parser.watchedKinds().stream()
            .<Reflector<?>>map(kind -> new Reflector<>(kind, server, parser, updater, outages))
            .collect(toImmutableList());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The tasks catch their own failures.
  public void start() {
    reflectors.forEach(
        reflector ->
            reflectorThreads.scheduleWithFixedDelay(
                contained(reflector::tick), 0, 1, TimeUnit.SECONDS));
    // Grace periods and protections run out with no event.
    publishing.scheduleWithFixedDelay(contained(this::publish), 1, 1, TimeUnit.SECONDS);
  }

  public Optional<ClusterState> state() {
    return published;
  }

  public Cluster.Subscription watch(Runnable onChange) {
    listeners.add(onChange);
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> {
      if (open.getAndSet(false)) {
        listeners.remove(onChange);
      }
    };
  }

  /** Names the kinds that are not being watched, each with the cause. */
  public Optional<String> trouble() {
    if (reflectorThreads.isShutdown()) {
      return Optional.of("The connection to the cluster is closed.");
    }
    Throwable failed = failure;
    if (failed != null) {
      return Optional.of(
          "The view of the cluster cannot be brought up to date ("
              + PlainText.of(failed.toString())
              + ").");
    }
    Map<String, List<String>> kindsByCause = new TreeMap<>();
    for (Reflector<?> reflector : reflectors) {
      reflector
          .trouble()
          .ifPresent(
              cause ->
                  kindsByCause
                      .computeIfAbsent(cause, unused -> new ArrayList<>())
                      .add(reflector.kind().toString()));
    }
    if (kindsByCause.isEmpty()) {
      return published.isPresent()
          ? Optional.empty()
          : Optional.of("The first view of the cluster is being built.");
    }
    return Optional.of(
        kindsByCause.entrySet().stream()
            .map(
                cause ->
                    "Not following "
                        + String.join(", ", cause.getValue())
                        + " ("
                        + cause.getKey()
                        + ").")
            .collect(joining(" ")));
  }

  /**
   * The optional kinds that cannot be read. An outage of the whole server shows only in {@link
   * #trouble}.
   */
  public List<ReadFailure> unreadableKinds() {
    return reflectors.stream()
        .flatMap(reflector -> reflector.unreadable().stream())
        .filter(kind -> kind.denied() || published.isPresent())
        .toList();
  }

  @Override
  public void close() {
    listeners.clear();
    reflectors.forEach(Reflector::close);
    reflectorThreads.shutdown();
    publishing.shutdownNow();
    try {
      for (ExecutorService threads : List.of(reflectorThreads, publishing)) {
        if (!threads.awaitTermination(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
          LOG.warn("A thread that follows the cluster has not ended within {}", CLOSE_TIMEOUT);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** However many changes come meanwhile, one task is queued. */
  private void publishSoon() {
    // After a failure the whole view is redone, which is tried only once a second.
    if (failure == null && publicationDue.compareAndSet(false, true)) {
      try {
        publishing.execute(contained(this::publish));
      } catch (RejectedExecutionException e) {
        LOG.trace("A change came after closing", e);
      }
    }
  }

  private void publish() {
    publicationDue.set(false);
    Optional<ClusterState> before = published;
    try {
      published =
          reflectors.stream().allMatch(Reflector::isSynced)
              ? Optional.of(view.state())
              : Optional.empty();
      failure = null;
    } catch (RuntimeException | Error e) {
      boolean first = failure == null;
      failure = e;
      published = Optional.empty();
      if (first) {
        LOG.error("Could not bring the view of the cluster up to date", e);
      }
    }
    if (!published.equals(before)) {
      listeners.forEach(listener -> contained(listener).run());
      published.map(ClusterState::queues).ifPresent(queueCycles::check);
    }
  }

  /** An executor stops repeating a task that throws, and says nothing. */
  private static Runnable contained(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        LOG.warn("A listener to the cluster, or a task that follows it, failed", e);
      }
    };
  }

  private static ScheduledExecutorService threads(int count, String name) {
    return new ScheduledThreadPoolExecutor(
        count, new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build());
  }
}
