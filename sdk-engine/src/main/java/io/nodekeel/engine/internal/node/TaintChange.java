package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sets or removes our taint, trying until it works. */
final class TaintChange implements NodeTask {
  /** After this long the watched state is trusted again, even if it does not show the change. */
  private static final Duration LONGEST_WATCH_LAG = Duration.ofSeconds(30);

  private final TrackedNode tracked;
  private final Optional<Taint> wanted;
  private final NodeEnvironment environment;
  private @Nullable Call<Boolean> call;
  private @Nullable Instant appliedAt;
  private @Nullable String failure;
  private Instant retryAt = Instant.MIN;

  TaintChange(TrackedNode tracked, Optional<Taint> wanted, NodeEnvironment environment) {
    this.tracked = tracked;
    this.wanted = wanted;
    this.environment = environment;
  }

  @Override
  public boolean advance(Pass pass) {
    Optional<Instant> applied = apply(pass);
    return applied.isPresent()
        && (NodeTask.ownTaint(tracked.node()).equals(wanted)
            || pass.isDue(applied.get().plus(LONGEST_WATCH_LAG)));
  }

  /**
   * Planning treats the node as tainted as soon as the taint is wanted, and as untainted only once
   * the removal of the taint has succeeded.
   */
  @Override
  public Optional<Taint> effectiveTaint(Node observed) {
    return wanted.isPresent() || appliedAt != null ? wanted : NodeTask.ownTaint(observed);
  }

  @Override
  public boolean isCalling() {
    return call != null;
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** The cause of the last failed attempt. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  boolean opens() {
    return wanted.isEmpty();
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
              .start(pass.now(), () -> "changing the taint of node " + name, () -> write(name));
    }
    if (call != null && call.poll(pass)) {
      NodeFaults.Step step = opens() ? NodeFaults.Step.UNTAINT : NodeFaults.Step.TAINT;
      if (call.result().isPresent()) {
        // A successful untaint does not clear a taint fault: removing an absent taint needs no
        // permission.
        environment.faults().succeeded(tracked, step, NodeFaults.Step.UNTAINT);
        appliedAt = pass.now();
        environment.index().markDirty(tracked);
      } else {
        if (!hasFailed()) {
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

  private boolean write(String name) throws IOException {
    if (wanted.isPresent()) {
      environment.cluster().taint(name, wanted.get());
    } else {
      environment.cluster().untaint(name, Taint.OWN_KEY);
    }
    return true;
  }
}
