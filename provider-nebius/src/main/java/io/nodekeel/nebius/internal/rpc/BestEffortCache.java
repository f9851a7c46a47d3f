package io.nodekeel.nebius.internal.rpc;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Caches values that scaling can do without, such as prices. A failed look-up is logged and keeps
 * the last value, for a time or for good. Thread-safe.
 */
public final class BestEffortCache<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(BestEffortCache.class);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(5);
  private static final Duration VOLATILE_LIFETIME = Duration.ofMinutes(1);

  /** How long a volatile value stands in while look-ups fail. */
  private static final Duration VOLATILE_MAX_AGE = Duration.ofMinutes(5);

  /** Asks the cloud. */
  @FunctionalInterface
  public interface Source<K, V> {
    V lookUp(K key) throws CloudException;
  }

  private final String subject;
  private final Duration lifetime;
  private final boolean expires;
  private final Source<K, V> source;
  private final Clock clock;
  private final Map<K, CachedValue> values = new ConcurrentHashMap<>();

  private BestEffortCache(
      String subject, Duration lifetime, boolean expires, Source<K, V> source, Clock clock) {
    this.subject = subject;
    this.lifetime = lifetime;
    this.expires = expires;
    this.source = source;
    this.clock = clock;
  }

  /** For values of which an old one is better than none. */
  public static <K, V> BestEffortCache<K, V> lasting(
      String subject, Duration lifetime, Source<K, V> source, Clock clock) {
    return new BestEffortCache<>(subject, lifetime, /* expires= */ false, source, clock);
  }

  /** For values that are read each minute, and that would mislead once they are old. */
  public static <K, V> BestEffortCache<K, V> expiring(
      String subject, Source<K, V> source, Clock clock) {
    return new BestEffortCache<>(subject, VOLATILE_LIFETIME, /* expires= */ true, source, clock);
  }

  public Optional<V> get(K key) throws CloudException {
    CachedValue cached = values.computeIfAbsent(key, absent -> new CachedValue());
    return InterruptibleLock.run(cached.lock, () -> cached.current(key));
  }

  /** Asks the cloud now and throws its error, for a caller that wants to know the cause. */
  public V lookUp(K key) throws CloudException {
    return source.lookUp(key);
  }

  private final class CachedValue {
    final ReentrantLock lock = new ReentrantLock();
    private Optional<V> value = Optional.empty();
    private Instant answeredAt = Instant.EPOCH;
    private Instant askedAt = Instant.EPOCH;
    private Duration pause = Duration.ZERO;
    private CloudError.@Nullable Kind failure;

    Optional<V> current(K key) {
      Instant now = clock.instant();
      if (!Expiry.isWithin(askedAt, pause, now)) {
        askedAt = now;
        try {
          value = Optional.of(source.lookUp(key));
          answeredAt = now;
          pause = lifetime;
          failure = null;
        } catch (CloudException e) {
          pause = PAUSE_AFTER_FAILURE;
          // A permission that is missing for good is worth one warning.
          if (e.error().kind() != failure) {
            LOG.warn("Cannot look up the {} of {}: {}", subject, key, e.error());
          }
          failure = e.error().kind();
        }
      }
      return expires && !Expiry.isWithin(answeredAt, VOLATILE_MAX_AGE, now)
          ? Optional.empty()
          : value;
    }
  }
}
