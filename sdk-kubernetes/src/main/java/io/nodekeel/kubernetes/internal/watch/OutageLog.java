package io.nodekeel.kubernetes.internal.watch;

import io.nodekeel.kubernetes.internal.api.ReadFailure;
import io.nodekeel.kubernetes.internal.kind.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs an outage once when it begins and once when it ends, however many kinds it hits. Health
 * names them all. Thread-safe.
 */
final class OutageLog {
  private static final Logger LOG = LoggerFactory.getLogger(OutageLog.class);

  /** The first cause for each kind that is not being followed. */
  private final Map<Kind<?>, String> failing = new HashMap<>();

  private final Set<Kind<?>> logged = new HashSet<>();

  /** Notes that a kind's watch has failed, having worked or never been tried. */
  synchronized void failed(Kind<?> kind, String cause) {
    if (!failing.containsValue(cause)) {
      LOG.warn("Cannot follow {}, and will keep trying: {}", kind, cause);
      logged.add(kind);
    }
    failing.put(kind, cause);
  }

  /**
   * Notes that the view goes on without a kind. That is no news during an outage, at whose end a
   * starting API server forbids everything for a moment.
   */
  synchronized void skipped(ReadFailure failure) {
    if (failing.keySet().stream().allMatch(failure.kind()::equals)) {
      LOG.warn("{}", failure.warning());
      logged.add(failure.kind());
    }
  }

  synchronized void recovered(Kind<?> kind) {
    failing.remove(kind);
    if (logged.remove(kind)) {
      LOG.info("Following {} again", kind);
    }
  }
}
