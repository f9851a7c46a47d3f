package io.nodekeel.gcp.internal.lookup;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readings that scaling can do without. Each is renewed on the host's executor when it is asked for
 * and is due, so a slow or forbidden call never holds up or fails the reading of a group.
 * Thread-safe.
 */
public final class Lookup<K, V> {
  /** For readings that are better old than missing. */
  public static final Duration FOR_EVER = ChronoUnit.FOREVER.getDuration();

  private static final Logger log = LoggerFactory.getLogger(Lookup.class);
  private static final Duration AFTER_A_FAULT = Duration.ofMinutes(2);
  private static final Duration AFTER_A_REFUSAL = Duration.ofMinutes(15);
  private static final int MAX_KEYS = 10_000;

  private final Context context;
  private final String loss;
  private final Duration period;
  private final Duration keptFor;
  private final Source<K, V> source;
  private final ConcurrentMap<K, Entry> entries =
      CacheBuilder.newBuilder().maximumSize(MAX_KEYS).<K, Entry>build().asMap();
  private final Set<CloudError.Kind> warnedOf = ConcurrentHashMap.newKeySet();

  /**
   * What all lookups share.
   *
   * @param patience the longest that {@link #await} waits
   */
  public record Context(Clock clock, Executor executor, Duration patience) {}

  /** Makes the calls. */
  @FunctionalInterface
  public interface Source<K, V> {
    V read(K key) throws CloudException;
  }

  /**
   * Creates a lookup that has read nothing.
   *
   * @param loss starts the warning that a reading has failed
   * @param keptFor how long a value is used if it cannot be renewed
   */
  public Lookup(
      Context context, String loss, Duration period, Duration keptFor, Source<K, V> source) {
    this.context = context;
    this.loss = loss;
    this.period = period;
    this.keptFor = keptFor;
    this.source = source;
  }

  /** The last value that was read. */
  public Optional<V> get(K key) {
    return renewed(key).value();
  }

  /** The same, but it waits for the first attempt. Once that wait has run out, no call waits. */
  public Optional<V> await(K key) {
    Entry entry = renewed(key);
    try {
      if (!entry.firstAttempt.await(context.patience().toMillis(), TimeUnit.MILLISECONDS)) {
        entry.firstAttempt.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return entry.value();
  }

  private Entry renewed(K key) {
    Entry entry = entries.computeIfAbsent(key, any -> new Entry());
    if (entry.claim()) {
      try {
        context.executor().execute(() -> read(key, entry));
      } catch (RejectedExecutionException busyOrClosing) {
        entry.release(Duration.ZERO);
      }
    }
    return entry;
  }

  private void read(K key, Entry entry) {
    Duration pause = AFTER_A_FAULT;
    try {
      entry.set(source.read(key));
      pause = period;
    } catch (CloudException e) {
      CloudError.Kind kind = e.error().kind();
      pause = kind.isRetryable() ? Comparators.min(period, AFTER_A_FAULT) : AFTER_A_REFUSAL;
      // Compute calls a question invalid if it has no answer for that kind of VM.
      if (kind != INVALID && warnedOf.add(kind)) {
        log.warn("{}: {}", loss, e.error());
      } else {
        log.debug("{}: {}", loss, e.error());
      }
    } catch (RuntimeException e) {
      log.warn(loss, e);
    } finally {
      entry.release(pause);
    }
  }

  private final class Entry {
    final CountDownLatch firstAttempt = new CountDownLatch(1);
    private @Nullable V value;
    private Instant readAt = Instant.EPOCH;
    private Instant due = Instant.MIN;

    /** Whether the caller is to read now. Nothing is due until it calls {@link #release}. */
    synchronized boolean claim() {
      boolean isDue = !due.isAfter(context.clock().instant());
      due = isDue ? Instant.MAX : due;
      return isDue;
    }

    synchronized void release(Duration pause) {
      due = context.clock().instant().plus(pause);
      firstAttempt.countDown();
    }

    synchronized void set(V read) {
      value = read;
      readAt = context.clock().instant();
    }

    synchronized Optional<V> value() {
      Duration age = Duration.between(readAt, context.clock().instant());
      return age.compareTo(keptFor) <= 0 ? Optional.ofNullable(value) : Optional.empty();
    }
  }
}
