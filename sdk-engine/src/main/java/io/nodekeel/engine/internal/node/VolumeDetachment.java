package io.nodekeel.engine.internal.node;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Waits, for a bounded time, until the volumes of a drained node's former pods have detached. If
 * the machine went first, Kubernetes would hold them back from their next node for six minutes.
 */
final class VolumeDetachment {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);

  private final TrackedNode tracked;
  private final NodeEnvironment environment;
  private final Instant deadline;
  private @Nullable Call<List<String>> call;

  /** What the last look found attached, or why it failed. */
  private @Nullable String awaited;

  private Instant notBefore = Instant.MIN;
  private boolean over;

  VolumeDetachment(TrackedNode tracked, NodeEnvironment environment, Instant drainedAt) {
    this.tracked = tracked;
    this.environment = environment;
    deadline = drainedAt.plus(environment.detachTimeout());
  }

  /** Does what can be done now, and says whether the wait is over. */
  boolean advance(Pass pass) {
    if (!over && (isFutile(pass) || hasDetached(pass))) {
      over = true;
      environment.faults().succeeded(tracked, NodeFaults.Step.DETACH);
    }
    return over;
  }

  /** Only a working kubelet unmounts a volume, and none detaches before that. */
  private boolean isFutile(Pass pass) {
    if (!tracked.node().ready() || tracked.countedIn() == null) {
      return true;
    } else if (!pass.isDue(deadline)) {
      return false;
    }
    if (awaited != null) {
      pass.announceFailure(
          tracked.node().name(),
          Reason.Code.TIMED_OUT,
          "Its volumes did not detach within scale-down.detach-timeout ("
              + awaited
              + "), so its deletion goes ahead; check the storage driver.");
    }
    return true;
  }

  private boolean hasDetached(Pass pass) {
    String name = tracked.node().name();
    if (call == null && pass.isDue(notBefore) && environment.mayCallFor(tracked)) {
      call =
          environment
              .calls()
              .start(
                  pass.now(),
                  () -> "reading the volumes of node " + name,
                  () -> List.copyOf(environment.cluster().detachingVolumes(name)));
    }
    if (call == null || !call.poll(pass)) {
      return false;
    }
    Call<List<String>> ended = call;
    call = null;
    if (ended.result().filter(List::isEmpty).isPresent()) {
      return true;
    }
    awaited =
        ended
            .result()
            .map(volumes -> environment.calls().clean(String.join(", ", volumes)))
            .orElseGet(ended::cause);
    environment.faults().failed(tracked, NodeFaults.Step.DETACH, name, awaited, pass.now());
    notBefore = pass.now().plus(POLL_INTERVAL);
    pass.wakeAt(notBefore);
    return false;
  }
}
