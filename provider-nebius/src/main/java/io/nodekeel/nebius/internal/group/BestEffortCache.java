package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.Expiry;
import io.nodekeel.nebius.internal.rpc.InterruptibleLock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Caches values that seldom change and that scaling can do without, such as prices. A failed
 * look-up is logged and keeps the last value. Thread-safe.
 */
final class BestEffortCache<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(BestEffortCache.class);
  private static final Duration LIFETIME = Duration.ofHours(1);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(5);

  @FunctionalInterface
  interface Source<K, V> {
    V lookUp(K key) throws CloudException;
  }

  private final String subject;
  private final Source<K, V> source;
  private final Clock clock;
  private final Map<K, CachedValue> facts = new ConcurrentHashMap<>();

  BestEffortCache(String subject, Source<K, V> source, Clock clock) {
    this.subject = subject;
    this.source = source;
    this.clock = clock;
  }

  Optional<V> get(K key) throws CloudException {
    CachedValue cached = facts.computeIfAbsent(key, absent -> new CachedValue());
    return InterruptibleLock.run(cached.lock, () -> cached.current(key));
  }

  private final class CachedValue {
    final ReentrantLock lock = new ReentrantLock();
    private Optional<V> value = Optional.empty();
    private Instant askedAt = Instant.EPOCH;
    private Duration lifetime = Duration.ZERO;

    Optional<V> current(K key) {
      if (!Expiry.isWithin(askedAt, lifetime, clock.instant())) {
        askedAt = clock.instant();
        try {
          value = Optional.of(source.lookUp(key));
          lifetime = LIFETIME;
        } catch (CloudException e) {
          lifetime = PAUSE_AFTER_FAILURE;
          LOG.warn("Cannot look up the {} of {}: {}", subject, key, e.error());
        }
      }
      return value;
    }
  }
}
