package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Room that was found for the pods of several nodes together, and is taken up node by node. A new
 * node is bought when the first pod that was planned on it moves, and no earlier.
 */
final class JointRehousing implements Rehousing {
  private final PlanState plan;
  private final List<Fleet.Placed> moves;
  private final Bill bill;

  /** The nodes bought so far, by the one that stood for each in the trial. */
  private final Map<Bin, Bin> bought = new HashMap<>();

  private JointRehousing(PlanState plan, List<Fleet.Placed> moves, Bill bill) {
    this.plan = plan;
    this.moves = moves;
    this.bill = bill;
  }

  /**
   * Tries the nodes' pods on the nodes that stay, and the rest on the cheapest new ones. Changes
   * nothing.
   */
  static Optional<JointRehousing> find(List<Bin> nodes, Provisioner provisioner, PlanState plan) {
    List<Pod> pods = inOrderOfEviction(nodes);
    List<Fleet.Placed> moves = new ArrayList<>();
    return plan.purchases()
        .quote(
            () -> {
              int start = plan.fleet().placements().size();
              nodes.forEach(plan.fleet()::retire);
              boolean placed =
                  placeCheaply(
                      pods,
                      provisioner,
                      plan,
                      nodes.stream().mapToDouble(plan.costs()::costOf).sum());
              moves.addAll(plan.fleet().placementsSince(start));
              return placed && plan.costs().spot().objectionTo(moves).isEmpty();
            })
        .filter(
            bill ->
                (bill.isEmpty() && pods.stream().noneMatch(Evictions::isSpread))
                    || survivesTheScheduler(nodes, pods, bill, plan))
        .map(bill -> new JointRehousing(plan, moves, bill));
  }

  /** The nodes are drained side by side, each beginning with its selective pods if it has any. */
  private static List<Pod> inOrderOfEviction(List<Bin> nodes) {
    List<Pod> first = new ArrayList<>();
    List<Pod> later = new ArrayList<>();
    for (Bin node : nodes) {
      List<Pod> pods = node.podsToHouse();
      boolean waves = pods.stream().anyMatch(Evictions::isSelective);
      pods.forEach(pod -> (waves && !Evictions.isSelective(pod) ? later : first).add(pod));
    }
    first.sort(Evictions.SCHEDULING_ORDER);
    later.sort(Evictions.SCHEDULING_ORDER);
    first.addAll(later);
    return first;
  }

  /** The nodes that all of the moves need. */
  Bill bill() {
    return bill;
  }

  @Override
  public Optional<Pod> vacate(Bin node) {
    Set<Pod> own = Set.copyOf(node.view().node().pods());
    plan.fleet().retire(node);
    for (Fleet.Placed move : moves) {
      if (own.contains(move.pod()) && !plan.fleet().place(move.pod(), destination(move.bin()))) {
        return Optional.of(move.pod());
      }
    }
    return Optional.empty();
  }

  private Bin destination(Bin planned) {
    // Nodes that were only bought for the trial have left the fleet since.
    if (planned.isOpen() || planned.exists()) {
      return planned;
    }
    return bought.computeIfAbsent(
        planned,
        key -> {
          plan.fleet().onRollBack(() -> bought.remove(key));
          return plan.purchases().buy(key.group());
        });
  }

  private static boolean placeCheaply(
      List<Pod> pods, Provisioner provisioner, PlanState plan, double costNow) {
    Fleet fleet = plan.fleet();
    List<Pod> withoutRoom = new ArrayList<>();
    for (Pod pod : pods) {
      if (!fleet.placeTightest(pod, Bin::exists)) {
        withoutRoom.add(pod);
        // No search can find a saving if this pod alone needs a node that costs as much.
        if (plan.costs().market().soloCost(pod) >= costNow) {
          return false;
        }
      }
    }
    return provisioner.place(withoutRoom, NodeScope.ANYWHERE).isEmpty();
  }

  /**
   * The scheduler will not copy our packing: it takes the pods in its own order, each to the node
   * that it scores highest.
   */
  private static boolean survivesTheScheduler(
      List<Bin> nodes, List<Pod> pods, Bill bill, PlanState plan) {
    return plan.purchases()
        .quote(
            () -> {
              nodes.forEach(plan.fleet()::retire);
              bill.nodes().forEach(plan.purchases()::buy);
              int start = plan.fleet().placements().size();
              return pods.stream()
                      .allMatch(
                          pod ->
                              plan.fleet()
                                  .placeAsScheduler(
                                      pod, to -> !Evictions.isSpread(pod) || !to.isClosed()))
                  && plan.costs().spot().objectionTo(plan.fleet().placementsSince(start)).isEmpty();
            })
        .isPresent();
  }
}
