package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One change to a node's object, which is reported when it fails and repeated until it works. */
final class NodeWrite {
  /** After this long the watched state is trusted again, even if it does not show the change. */
  private static final Duration LONGEST_WATCH_LAG = Duration.ofSeconds(30);

  private final TrackedNode tracked;
  private final NodeFaults.Step step;
  private final String subject;
  private final Callable<Boolean> write;
  private final NodeEnvironment environment;
  private @Nullable Call<Boolean> call;
  private @Nullable Instant appliedAt;
  private @Nullable String failure;
  private int failures;
  private boolean answer;
  private Instant retryAt = Instant.MIN;

  /**
   * @param subject completes "changing the … of node"
   */
  NodeWrite(
      TrackedNode tracked,
      NodeFaults.Step step,
      String subject,
      Callable<Boolean> write,
      NodeEnvironment environment) {
    this.tracked = tracked;
    this.step = step;
    this.subject = subject;
    this.write = write;
    this.environment = environment;
  }

  /** Makes or follows the call, and returns when the cluster accepted it. */
  Optional<Instant> apply(Pass pass) {
    String name = tracked.node().name();
    if (appliedAt == null
        && call == null
        && pass.isDue(retryAt)
        && environment.mayCallFor(tracked)) {
      call =
          environment
              .calls()
              .start(pass.now(), () -> "changing the " + subject + " of node " + name, write);
    }
    if (call != null && call.poll(pass)) {
      if (call.result().isPresent()) {
        // A successful untaint does not clear a taint fault: removing an absent taint needs no
        // permission.
        environment.faults().succeeded(tracked, step, NodeFaults.Step.UNTAINT);
        answer = call.result().orElseThrow();
        appliedAt = pass.now();
        environment.index().markDirty(tracked);
      } else {
        if (failures++ == 0) {
          pass.announceFailure(
              name, Reason.Code.CLUSTER_ERROR, "Trying again: " + call.error().message() + ".");
        }
        failure = call.cause();
        environment.faults().failed(tracked, step, name, failure, pass.now());
        retryAt = pass.now().plus(NodeEnvironment.RETRY_PAUSE);
        pass.wakeAt(retryAt);
      }
      call = null;
    }
    return Optional.ofNullable(appliedAt);
  }

  /** As {@link #apply}, and says whether the watch shows the change or has had time to. */
  boolean applyUntilShown(Predicate<Node> shown, Pass pass) {
    return apply(pass)
        .filter(
            applied -> shown.test(tracked.node()) || pass.isDue(applied.plus(LONGEST_WATCH_LAG)))
        .isPresent();
  }

  boolean isApplied() {
    return appliedAt != null;
  }

  /** What the call returned; false until it has. */
  boolean answer() {
    return answer;
  }

  boolean isCalling() {
    return call != null;
  }

  int failures() {
    return failures;
  }

  /** The cause of the last failed attempt. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }
}
