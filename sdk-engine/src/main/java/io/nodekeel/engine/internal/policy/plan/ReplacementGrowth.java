package io.nodekeel.engine.internal.policy.plan;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ScalingPlan;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The nodes that a plan buys only so that others can go. If a policy that wraps ours drops such a
 * removal, or the guard refuses it, its purchase is dropped too.
 *
 * @param removalsByPurchase for each growth of the plan, and each such node of it, the names of the
 *     nodes that need that one
 */
public record ReplacementGrowth(
    ImmutableListMultimap<Action.Grow, ImmutableSet<String>> removalsByPurchase) {

  /**
   * The plan without the nodes that none of its removals needs; the same object if there are none.
   */
  public ScalingPlan trim(ScalingPlan plan) {
    if (removalsByPurchase.isEmpty()) {
      return plan;
    }
    Set<String> removed = new HashSet<>();
    Iterables.filter(plan.actions(), Action.Remove.class)
        .forEach(remove -> removed.add(remove.nodeName()));
    List<Action> actions =
        plan.actions().stream()
            .flatMap(
                action ->
                    action instanceof Action.Grow grow
                        ? trim(grow, removed).stream()
                        : Stream.of(action))
            .toList();
    return actions.equals(plan.actions()) ? plan : plan.toBuilder().actions(actions).build();
  }

  /** Growth that another policy has changed is that policy's own, and stays whole. */
  private Optional<Action> trim(Action.Grow grow, Set<String> removed) {
    long unneeded =
        removalsByPurchase.get(grow).stream()
            .filter(needers -> Collections.disjoint(needers, removed))
            .count();
    return unneeded > 0 && unneeded == grow.count()
        ? Optional.empty()
        : Optional.of(
            new Action.Grow(
                grow.groupId(), grow.count() - (int) unneeded, grow.atomic(), grow.reason()));
  }
}
