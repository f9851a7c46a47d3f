package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.runtime.Pass;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;

/** Sets or removes our taint, trying until it works. */
final class TaintChange implements NodeTask {
  private final Optional<Taint> wanted;
  private final Cluster cluster;
  private final NodeWrite write;

  /**
   * @param excluded whether the node may be out of load balancers, which only a removal keeps up
   * @param permitted asked just before the write, which is skipped if it says no
   */
  private TaintChange(
      TrackedNode tracked,
      Optional<Taint> wanted,
      boolean excluded,
      Callable<Boolean> permitted,
      NodeEnvironment environment) {
    this.wanted = wanted;
    cluster = environment.cluster();
    String name = tracked.node().name();
    boolean restores = excluded && !wanted.equals(Optional.of(Taint.REMOVING));
    write =
        new NodeWrite(
            tracked,
            opens() ? NodeFaults.Step.UNTAINT : NodeFaults.Step.TAINT,
            "taint",
            () -> permitted.call() && write(name, restores),
            environment);
  }

  /** Begins a removal. */
  static TaintChange removing(TrackedNode tracked, NodeEnvironment environment) {
    return new TaintChange(
        tracked, Optional.of(Taint.REMOVING), /* excluded= */ false, () -> true, environment);
  }

  /**
   * Closes or reopens a node. A watch that lags may not show that a predecessor has had the node
   * deleted, so it is read again before our first such change to it.
   */
  static TaintChange planned(
      TrackedNode tracked, Optional<Taint> wanted, NodeEnvironment environment) {
    String providerId = tracked.node().providerId();
    return new TaintChange(
        tracked,
        wanted,
        tracked.node().excludedFromLoadBalancers(),
        () -> {
          if (!tracked.readAsStaying) {
            tracked.readAsStaying =
                environment
                    .cluster()
                    .readNode(providerId)
                    .filter(node -> node.shape().taints().contains(Taint.REMOVING))
                    .isEmpty();
          }
          return tracked.readAsStaying;
        },
        environment);
  }

  /**
   * Ends a removal. A node that is due for replacement stays closed, or the pods just evicted from
   * it could come back.
   */
  static TaintChange release(TrackedNode tracked, boolean excluded, NodeEnvironment environment) {
    return new TaintChange(
        tracked,
        tracked.view().dueForReplacement().map(reason -> Taint.CLOSED),
        excluded,
        () -> true,
        environment);
  }

  @Override
  public boolean advance(Pass pass) {
    return write.applyUntilShown(
        node ->
            NodeTask.ownTaint(node).equals(write.answer() ? wanted : Optional.of(Taint.REMOVING)),
        pass);
  }

  /**
   * Planning treats the node as tainted as soon as the taint is wanted, and as untainted only once
   * the removal of the taint has succeeded.
   */
  @Override
  public Optional<Taint> effectiveTaint(Node observed) {
    return wanted.isPresent() || write.isApplied() ? wanted : NodeTask.ownTaint(observed);
  }

  @Override
  public boolean isCalling() {
    return write.isCalling();
  }

  /** The cause of the last failed attempt. */
  Optional<String> failure() {
    return write.failure();
  }

  /** False once an attempt has failed, so that one bad node holds up no other. */
  boolean awaitsFirstAttempt() {
    return !write.isApplied() && write.failures() == 0;
  }

  boolean opens() {
    return wanted.isEmpty();
  }

  /** Makes or follows the call, and returns when the cluster accepted it. */
  Optional<Instant> apply(Pass pass) {
    return write.apply(pass);
  }

  /** The taint goes last, so that a successor takes over a release that is cut short. */
  private boolean write(String name, boolean restores) throws IOException {
    if (restores) {
      cluster.restoreToLoadBalancers(name);
    }
    if (wanted.isPresent()) {
      cluster.taint(name, wanted.get());
    } else {
      cluster.untaint(name, Taint.OWN_KEY);
    }
    return true;
  }
}
