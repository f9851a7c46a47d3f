package io.nodekeel.kubernetes.internal.watch;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodekeel.api.policy.Action;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.facts.Entry;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists and watches one kind. Unlike fabric8's informers it holds no objects, and it tells why it
 * is not following the server.
 *
 * <p>{@link #tend} is called about once a second, never concurrently. Intervals are counted in
 * those calls, since the host's clock may stand still.
 */
final class Feed<F extends Facts> {
  private static final Logger LOG = LoggerFactory.getLogger(Feed.class);

  private static final int MAX_PAUSE = 8;
  private static final int DISCOVERY_INTERVAL = 10;

  /** With the pauses between them, about a minute. */
  private static final int FAILURES_UNTIL_STALE = 11;

  /** A connection can die without a word, so each is replaced after a while. */
  private static final int WATCH_LIFE = 300;

  /** A watch that ends sooner with nothing said was refused, and resuming it would not help. */
  private static final int SHORT_WATCH = 5;

  private final Kind<F> kind;
  private final ApiServer server;
  private final FactReader reader;
  private final Intake intake;

  private int pause;
  private volatile int failures;
  private String version = "";

  private volatile boolean synced;
  private volatile @Nullable String trouble = "not listed yet";
  private volatile @Nullable Session session;
  private volatile boolean closed;

  /** The thread that {@link #close} may interrupt. Guarded by this. */
  private @Nullable Thread lister;

  Feed(Kind<F> kind, ApiServer server, FactReader reader, Intake intake) {
    this.kind = kind;
    this.server = server;
    this.reader = reader;
    this.intake = intake;
  }

  /**
   * Whether the view has had a whole listing, or the server lacks the kind, and has not gone stale
   * since.
   */
  boolean isSynced() {
    return synced && failures < FAILURES_UNTIL_STALE;
  }

  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  Kind<F> kind() {
    return kind;
  }

  void tend() {
    Session current = session;
    if ((current != null && !current.ended && ++current.age < WATCH_LIFE) || --pause > 0) {
      return;
    }
    try {
      session = null;
      if (current != null) {
        current.end();
      }
      if (current != null && current.canResume()) {
        watchFrom(current.resourceVersion);
      } else {
        startOver();
      }
      if (failures > 0) {
        LOG.info("Following {} again", kind);
      }
      failures = 0;
      trouble = null;
      intake.changed();
    } catch (RuntimeException e) {
      trouble = ApiServer.describe(e);
      int count = failures + 1;
      failures = count;
      pause = Math.min(MAX_PAUSE, count);
      if (failures == 1 && !closed) {
        LOG.warn("Cannot follow {}, and will keep trying: {}", kind, trouble);
      }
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
      intake.replace(kind, List.of());
      synced = true;
      pause = DISCOVERY_INTERVAL;
      return Optional.empty();
    }
    // A kind that has just been installed leaves the view incomplete until it is listed.
    synced &= !version.isEmpty();
    version = served.get();
    List<Entry<F>> entries = new ArrayList<>();
    String resourceVersion =
        server.list(kind, version, object -> entries.add(reader.read(kind, object)));
    intake.replace(kind, entries);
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
    } catch (RuntimeException e) {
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
      if (action != Action.BOOKMARK) {
        intake.put(
            kind,
            action == Action.DELETED
                ? Entry.gone(FactReader.keyOf(kind, object))
                : reader.read(kind, object));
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
