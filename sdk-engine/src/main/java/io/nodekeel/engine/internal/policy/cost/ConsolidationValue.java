package io.nodekeel.engine.internal.policy.cost;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Judges whether moving pods to cheaper room is worth the disruption. */
public final class ConsolidationValue {
  /**
   * A pod this old tends to run on and repay its move. Its node must be as old, which bounds churn.
   */
  private static final Duration SETTLED_AGE = Duration.ofHours(1);

  /** The scheduler will not copy our packing, so a narrow gain often comes to nothing. */
  private static final double LEAST_SAVING = 0.05;

  /**
   * Moving a pod is taken to cost as much as running it for this long, which the saving has to
   * repay.
   */
  private static final double COST_OF_MOVING_HOURS = 1;

  private ConsolidationValue() {}

  /** From when the node and these pods of it are old enough to be moved for a saving. */
  public static Instant settlesAt(Bin bin, List<Pod> pods) {
    Instant nodeSettles =
        bin.view()
            .node()
            .createdAt()
            .plus(Comparators.max(SETTLED_AGE, bin.group().options().unneededTime()));
    return pods.stream()
        .map(pod -> pod.createdAt().plus(SETTLED_AGE))
        .reduce(nodeSettles, Comparators::max);
  }

  public static SettledNode appraise(Bin bin, List<Pod> pods, CostModel costs, Instant now) {
    double cost = costs.costOf(bin);
    double waste = cost;
    for (Pod pod : pods) {
      waste -= costs.market().fairCost(pod.shape());
    }
    Instant lastChange =
        pods.stream().map(Pod::createdAt).reduce(bin.view().node().createdAt(), Comparators::max);
    return new SettledNode(bin, cost, waste, Duration.between(lastChange, now).toMinutes() / 60.0);
  }

  public static boolean isWorthwhile(double savingPerHour, List<SettledNode> old) {
    return savingPerHour >= old.stream().mapToDouble(SettledNode::cost).sum() * LEAST_SAVING
        && repaysTheMoves(savingPerHour, old);
  }

  /**
   * A younger node shortens the time over which the saving counts, so it must pay for its own pods'
   * move.
   */
  public static boolean isWorthAdding(SettledNode other, SettledNode first) {
    return other.settledHours() >= first.settledHours()
        || repaysTheMoves(other.waste(), List.of(other));
  }

  /** The nodes are expected to stay as they are for as long again as they have been so. */
  private static boolean repaysTheMoves(double savingPerHour, List<SettledNode> old) {
    double hours = old.stream().mapToDouble(SettledNode::settledHours).min().orElse(0);
    return savingPerHour * hours
        >= COST_OF_MOVING_HOURS
            * old.stream().mapToDouble(each -> each.cost() - each.waste()).sum();
  }
}
