package io.nodekeel.engine.internal.policy.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.placement.Bin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The one place where the nodes that steps have bought become growth in the plan, with its reasons.
 */
public final class Growth {
  private final ClusterSnapshot snapshot;
  private final Purchases purchases;

  /** For each group, the first reason that was given. */
  private final Map<String, Reason> reasons = new HashMap<>();

  private final Set<String> atomicGroups = new HashSet<>();
  private final Set<Bin> forDemand = new HashSet<>();

  /** For each node that is bought only as a replacement, the nodes that it replaces. */
  private final SetMultimap<Bin, String> replaced = LinkedHashMultimap.create();

  private boolean postponed;

  Growth(ClusterSnapshot snapshot, Purchases purchases) {
    this.snapshot = snapshot;
    this.purchases = purchases;
  }

  /** Says why a node was bought that is wanted whether or not others are removed. */
  public void order(Bin bought, Reason reason) {
    reasons.putIfAbsent(bought.group().id(), reason);
    forDemand.add(bought);
  }

  /** Says that a node was bought so that another can go. */
  public void orderReplacement(Bin bought, String oldNodeName, Reason reason) {
    reasons.putIfAbsent(bought.group().id(), reason);
    if (!forDemand.contains(bought)) {
      replaced.put(bought, oldNodeName);
    }
  }

  /** Asks for the group's nodes all together or not at all. */
  public void makeAtomic(String groupId) {
    atomicGroups.add(groupId);
  }

  /** Leaves all growth to a later pass, because more pods may follow. */
  public void postpone() {
    postponed = true;
  }

  /** Whether some node is wanted whether or not others are removed. */
  boolean servesDemand() {
    return !forDemand.isEmpty();
  }

  public boolean isPostponed() {
    return postponed;
  }

  /** Adds all growth to the plan, and returns the part of it that only removals need. */
  ReplacementGrowth addTo(ScalingPlan.Builder plan) {
    Map<String, Action.Grow> byGroup = new HashMap<>();
    for (GroupView group : snapshot.groups().values()) {
      Reason reason = reasons.get(group.id());
      if (reason != null && !postponed) {
        Action.Grow grow =
            new Action.Grow(
                group.id(),
                purchases.limits().bought(group),
                atomicGroups.contains(group.id()),
                reason);
        byGroup.put(group.id(), grow);
        plan.add(grow);
      }
    }

    ImmutableListMultimap.Builder<Action.Grow, ImmutableSet<String>> ties =
        ImmutableListMultimap.builder();
    replaced
        .asMap()
        .forEach(
            (bin, names) ->
                ties.put(
                    requireNonNull(byGroup.get(bin.group().id())), ImmutableSet.copyOf(names)));
    return new ReplacementGrowth(ties.build());
  }
}
