package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A way to find room for the pods of a node that is to go. */
interface Rehousing {
  /**
   * Retires the node in the fleet and places its pods. Returns a pod without room, if there is one.
   */
  Optional<Pod> vacate(Bin node);

  /** Uses only nodes that have registered. */
  static Rehousing onExistingNodes(PlanState plan) {
    return node -> plan.fleet().vacate(node, Bin::exists);
  }

  /**
   * The same, with each pod where its own scheduler would put it. That avoids the nodes which go
   * next, since they are tainted before any pod is evicted.
   */
  static Rehousing asScheduled(PlanState plan, Set<Bin> goingNext) {
    Fleet fleet = plan.fleet();
    Predicate<Bin> usable = to -> to.exists() && !to.isClosed();
    Predicate<Bin> preferred = usable.and(to -> !goingNext.contains(to));
    return node -> {
      fleet.retire(node);
      for (Pod pod : node.podsToHouse()) {
        if (!fleet.placeAsScheduler(pod, preferred) && !fleet.placeAsScheduler(pod, usable)) {
          return Optional.of(pod);
        }
      }
      return Optional.empty();
    };
  }

  /** Also uses nodes that are on their way, and buys more if it must. */
  static Rehousing onAnyNodes(PlanState plan) {
    return bin -> {
      Node node = bin.view().node();
      plan.fleet().retire(bin);
      // The pods of a node that is not ready are lost already, and are served once they are
      // pending.
      List<Pod> running = node.ready() ? Evictions.podsToHouse(node) : List.of();
      return Provisioner.preferringUntriedGroups(plan).place(running, NodeScope.ANYWHERE).stream()
          .findFirst();
    };
  }
}
