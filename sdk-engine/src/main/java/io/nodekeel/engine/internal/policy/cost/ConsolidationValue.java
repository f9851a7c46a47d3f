package io.nodekeel.engine.internal.policy.cost;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Judges whether moving pods to cheaper room is worth it. Nodes are expected to stay as they are
 * for as long again as they have been so, and the saving over that time must repay the evictions
 * and the boot of the new nodes.
 */
public final class ConsolidationValue {

  private ConsolidationValue() {}

  public static SettledNode appraise(Bin bin, List<Pod> pods, CostModel costs, Instant now) {
    double cost = costs.costOf(bin);
    double waste = cost;
    double moveCost = 0;
    for (Pod pod : pods) {
      double fairCost = costs.market().fairCost(pod.shape());
      waste -= fairCost;
      moveCost += costs.options().valuation().ofEviction(fairCost);
    }
    return new SettledNode(
        bin,
        cost,
        waste,
        moveCost,
        Duration.between(unchangedSince(bin), now).toSeconds() / 3600.0);
  }

  /** Before this, not even saving the node's whole price would repay its pods' move. */
  public static Instant settlesAt(SettledNode node) {
    Instant since = unchangedSince(node.bin());
    return Comparators.max(
        since.plus(node.bin().group().options().unneededTime()),
        CostModel.repaidAt(since, node.moveCost(), node.cost()));
  }

  public static boolean isWorthwhile(List<SettledNode> old, Bill bill) {
    double cost = old.stream().mapToDouble(SettledNode::cost).sum();
    double boot =
        bill.nodes().stream()
            .mapToDouble(offer -> offer.cost() * CostModel.bootHours(offer.group()))
            .sum();
    return !Bill.areAboutEqual(cost, bill.cost()) && gain(old, bill) >= boot;
  }

  /** What a move saves over the time that it is expected to last, less its evictions. */
  public static double gain(List<SettledNode> old, Bill bill) {
    double cost = old.stream().mapToDouble(SettledNode::cost).sum();
    double hours = old.stream().mapToDouble(SettledNode::settledHours).min().orElse(0);
    return (cost - bill.cost()) * hours - old.stream().mapToDouble(SettledNode::moveCost).sum();
  }

  private static Instant unchangedSince(Bin bin) {
    return Comparators.max(bin.view().node().createdAt(), NodeSummary.unchangedSince(bin.view()));
  }

  /**
   * A node that changed later shortens the time over which the saving counts, so it must pay for
   * its own pods' move.
   */
  public static boolean isWorthAdding(SettledNode other, SettledNode first) {
    return other.settledHours() >= first.settledHours()
        || other.waste() * other.settledHours() >= other.moveCost();
  }
}
