package io.nodekeel.kubernetes.internal.watch;

import static java.net.HttpURLConnection.HTTP_GONE;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.api.ListerWatcher;
import io.nodekeel.kubernetes.internal.api.ReadFailure;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists and watches one kind, like client-go's reflector. Unlike fabric8's informers it caches no
 * objects, and it reports why it is out of sync.
 *
 * <p>{@link #tick} is called about once a second, never concurrently. Intervals are counted in
 * those calls, since the host's clock may stand still.
 */
final class Reflector<F extends ObjectInfo> {
  private static final Logger LOG = LoggerFactory.getLogger(Reflector.class);

  private static final int MAX_PAUSE = 8;
  private static final int DISCOVERY_INTERVAL = 10;

  /** With the pauses between them, about a minute. */
  private static final int FAILURES_UNTIL_STALE = 11;

  /**
   * An optional kind that has never been listed is marked unreadable sooner, so that the first view
   * is not delayed.
   */
  private static final int FAILURES_UNTIL_SKIPPED = 3;

  /** A connection can die silently, so each watch is replaced after this many ticks. */
  private static final int WATCH_LIFE = 300;

  /**
   * A watch that ends within this many ticks without an event was refused, and resuming it would
   * not help.
   */
  private static final int SHORT_WATCH = 5;

  private final Kind<F> kind;
  private final ListerWatcher server;
  private final ObjectParser parser;
  private final ViewUpdater updater;
  private final OutageLog outages;

  private int pause;
  private volatile int failures;
  private String version = "";

  private volatile boolean synced;
  private volatile @Nullable String trouble = "not listed yet";
  private volatile @Nullable Session session;

  /** Set while the view is published without this kind. */
  private volatile @Nullable ReadFailure unreadable;

  private volatile boolean closed;

  /** The thread that {@link #close} may interrupt. Guarded by this. */
  private @Nullable Thread lister;

  Reflector(
      Kind<F> kind,
      ListerWatcher server,
      ObjectParser parser,
      ViewUpdater updater,
      OutageLog outages) {
    this.outages = outages;
    this.kind = kind;
    this.server = server;
    this.parser = parser;
    this.updater = updater;
  }

  /**
   * Whether the view may be shown: it has had a whole listing that has not gone stale since, or the
   * server lacks the kind, or the view knows that it cannot be read.
   */
  boolean isSynced() {
    return unreadable != null || (crash().isEmpty() && synced && failures < FAILURES_UNTIL_STALE);
  }

  /** Why the kind is not being watched. Empty too if it is optional and marked unreadable. */
  Optional<String> trouble() {
    return unreadable != null
        ? Optional.empty()
        : crash()
            .map(cause -> PlainText.of(cause.toString()))
            .or(() -> Optional.ofNullable(trouble));
  }

  Optional<ReadFailure> unreadable() {
    return Optional.ofNullable(unreadable);
  }

  Kind<F> kind() {
    return kind;
  }

  void tick() {
    Session current = session;
    if ((current != null && !current.ended && ++current.age < WATCH_LIFE) || --pause > 0) {
      return;
    }
    try {
      if (current != null) {
        current.end();
      }
      Throwable crash = current == null ? null : current.crash;
      if (crash != null) {
        synced = false;
        fail(crash, PlainText.of(crash.toString()));
        return;
      }
      session = null;
      if (current == null || !resume(current)) {
        startOver();
      }
      succeed();
    } catch (RuntimeException e) {
      fail(e, ApiServer.describe(e));
    } catch (Error e) {
      // The error may have come while the view was storing a listing.
      synced = false;
      fail(e, PlainText.of(e.toString()));
    }
  }

  private Optional<Throwable> crash() {
    return Optional.ofNullable(session).map(current -> current.crash);
  }

  /** Returns false if a new listing is needed, which is routine. */
  private boolean resume(Session ended) {
    if (!ended.canResume()) {
      return false;
    }
    try {
      watchFrom(ended.resourceVersion);
      return true;
    } catch (RuntimeException e) {
      if (ApiServer.statusOf(e) == HTTP_GONE) {
        return false;
      }
      throw e;
    }
  }

  private void succeed() {
    if (failures > 0) {
      outages.recovered(kind);
    }
    failures = 0;
    trouble = null;
    if (unreadable != null) {
      updater.setReadable(kind);
      unreadable = null;
    }
    updater.changed();
  }

  private void fail(Throwable cause, String description) {
    int count = failures + 1;
    ReadFailure failure = ReadFailure.of(kind, "list and watch", cause);
    boolean skipped =
        kind.whileUnreadable().isPresent()
            && (failure.denied()
                || unreadable != null
                || count >= (synced ? FAILURES_UNTIL_STALE : FAILURES_UNTIL_SKIPPED));
    boolean newlySkipped = skipped && unreadable == null;
    if (skipped) {
      updater.setUnreadable(kind, failure.cause());
      unreadable = failure;
    }
    trouble = description;
    failures = count;
    pause = Math.min(MAX_PAUSE, count);
    session = null;
    updater.changed();
    if (newlySkipped && !closed) {
      outages.skipped(failure);
    } else if (count == 1 && !closed) {
      outages.failed(kind, description);
    }
    if (count == 1 && cause instanceof Error) {
      LOG.error("The watch of {} was ended by an error", kind, cause);
    }
  }

  /** Interrupts a listing. A watch that is being opened is closed as soon as it is open. */
  void close() {
    synchronized (this) {
      closed = true;
      Optional.ofNullable(lister).ifPresent(Thread::interrupt);
    }
    Optional.ofNullable(session).ifPresent(Session::end);
  }

  private void startOver() {
    Optional<String> listedAt;
    synchronized (this) {
      if (closed) {
        return;
      }
      lister = Thread.currentThread();
    }
    try {
      listedAt = list();
    } finally {
      synchronized (this) {
        lister = null;
      }
    }
    listedAt.ifPresent(this::watchFrom);
  }

  /** Returns the resource version of the listing; empty if the server lacks the kind. */
  private Optional<String> list() {
    Optional<String> served = server.servedVersion(kind);
    if (served.isEmpty()) {
      version = "";
      updater.replace(kind, List.of());
      synced = true;
      pause = DISCOVERY_INTERVAL;
      return Optional.empty();
    }
    // A kind that has just been installed leaves the view incomplete until it is listed.
    synced &= !version.isEmpty();
    version = served.get();
    List<ParsedObject<F>> entries = new ArrayList<>();
    String resourceVersion =
        server.list(kind, version, object -> entries.add(parser.parse(kind, object)));
    updater.replace(kind, entries);
    synced = true;
    return Optional.of(resourceVersion);
  }

  /** Never interrupted: the client would go on to open the watch, and give us nothing to close. */
  private void watchFrom(String resourceVersion) {
    if (closed) {
      return;
    }
    Session next = new Session(resourceVersion);
    try {
      next.watch = server.watch(kind, version, resourceVersion, next);
    } catch (RuntimeException | Error e) {
      next.end();
      throw e;
    }
    session = next;
    if (closed) {
      next.end();
    }
  }

  /** One watch. Once it has ended it delivers nothing, lest a late event undo a newer listing. */
  private final class Session implements Watcher<HasMetadata> {
    int age;
    volatile @Nullable Watch watch;
    volatile String resourceVersion;
    volatile boolean ended;
    volatile @Nullable Throwable crash;
    private volatile boolean spoke;
    private volatile boolean expired;

    Session(String resourceVersion) {
      this.resourceVersion = resourceVersion;
    }

    boolean canResume() {
      return !expired && (spoke || age > SHORT_WATCH);
    }

    void end() {
      synchronized (this) {
        ended = true;
      }
      Optional.ofNullable(watch).ifPresent(Watch::close);
    }

    @Override
    public synchronized void eventReceived(Action action, HasMetadata object) {
      if (ended || action == Action.ERROR) {
        return;
      }
      try {
        deliver(action, object);
      } catch (RuntimeException | Error e) {
        // The event is lost, and only a new listing makes up for it.
        crash = e;
        ended = true;
        updater.changed();
      }
    }

    private void deliver(Action action, HasMetadata object) {
      if (action != Action.BOOKMARK) {
        updater.put(
            kind,
            action == Action.DELETED
                ? ParsedObject.gone(kind.keyOf(object))
                : parser.parse(kind, object));
      }
      resourceVersion = object.getMetadata().getResourceVersion();
      spoke = true;
    }

    @Override
    public void onClose(WatcherException cause) {
      expired = cause.isHttpGone();
      onClose();
    }

    @Override
    public synchronized void onClose() {
      ended = true;
    }
  }
}
