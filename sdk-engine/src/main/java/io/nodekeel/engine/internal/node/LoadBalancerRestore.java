package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.internal.runtime.Pass;
import java.util.Optional;

/**
 * Gives a node back to load balancers when its removal has ended without a release, as when an
 * operator took our taint off it while no autoscaler ran.
 */
final class LoadBalancerRestore implements NodeTask {
  private final NodeWrite write;

  LoadBalancerRestore(TrackedNode tracked, NodeEnvironment environment) {
    String name = tracked.node().name();
    write =
        new NodeWrite(
            tracked,
            NodeFaults.Step.UNTAINT,
            "load balancer exclusion",
            () -> {
              environment.cluster().restoreToLoadBalancers(name);
              return true;
            },
            environment);
  }

  @Override
  public boolean advance(Pass pass) {
    return write.applyUntilShown(node -> !node.excludedFromLoadBalancers(), pass);
  }

  @Override
  public Optional<Taint> effectiveTaint(Node observed) {
    return NodeTask.ownTaint(observed);
  }

  @Override
  public boolean isCalling() {
    return write.isCalling();
  }
}
