package io.nodekeel.gcp.internal.group;

import com.google.cloud.compute.v1.Operation;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The operations that may yet add instances which no listing shows. Growth under another key has to
 * wait for them, or it would buy the same nodes again. Not thread-safe.
 */
final class PendingOperations {
  private static final Logger log = LoggerFactory.getLogger(PendingOperations.class);

  private final Groups api;
  private final GroupName group;
  private final Map<String, Operation> byName = new LinkedHashMap<>();

  /** Whether there may be one that an earlier process began, or whose reply was lost. */
  private boolean mayMissSome = true;

  PendingOperations(Groups api, GroupName group) {
    this.api = api;
    this.group = group;
  }

  void note(Operation operation) {
    if (operation.getStatus() == Operation.Status.DONE) {
      byName.remove(operation.getName());
    } else {
      byName.put(operation.getName(), operation);
    }
  }

  void lookAgain() {
    mayMissSome = true;
  }

  void update() {
    byName.values().removeIf(api::isOver);
    if (mayMissSome) {
      try {
        api.unfinishedGrowth(group).forEach(this::note);
        mayMissSome = false;
      } catch (CloudException e) {
        mayMissSome = e.error().kind().isRetryable();
        if (!mayMissSome) {
          log.warn("Slow growth of {} may be bought twice after a restart: {}", group, e.error());
        }
      }
    }
  }

  /** Why the group cannot grow. */
  Optional<String> pause() {
    return mayMissSome
        ? Optional.of("its operations have yet to be listed")
        : byName.keySet().stream()
            .findFirst()
            .map(name -> "operation " + name + " may still add instances");
  }
}
