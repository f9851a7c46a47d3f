package io.nodekeel.engine.internal.policy.disruption;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.cost.ConsolidationValue;
import io.nodekeel.engine.internal.policy.cost.SettledNode;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a set of nodes whose pods would run more cheaply on other nodes, or on new ones. */
final class ReplacementFinder {

  private static final int MOST_NODES_AT_ONCE = 4;
  private static final int MOST_PARTNERS = 6;
  private static final Comparator<Replacement> BY_SAVING =
      Comparator.comparingDouble(Replacement::saving);

  /** Nodes that could go, where their pods would go, and what that saves in an hour. */
  record Replacement(List<SettledNode> old, JointRehousing rehousing, double saving) {
    Reason reason() {
      long percent = Math.round(100 * saving / old.stream().mapToDouble(SettledNode::cost).sum());
      return Reason.of(
          Reason.Code.CONSOLIDATION,
          (rehousing.bill().isEmpty() ? "Other" : "New")
              + " nodes run the pods of "
              + old.stream().map(SettledNode::name).collect(joining(", "))
              + " for "
              + percent
              + "% less.");
    }
  }

  private final PlanState plan;
  private final Disruptor disruptor;
  private final Supplier<Provisioner> provisioner;

  ReplacementFinder(PlanState plan, Disruptor disruptor) {
    this.plan = plan;
    this.disruptor = disruptor;
    provisioner = Suppliers.memoize(() -> Provisioner.byCostAlone(plan));
  }

  /** Whether the managed node may be replaced, its group's budget aside. */
  boolean mayReplace(Bin bin) {
    return bin.isOpen()
        && plan.retention(bin).isEmpty()
        && !bin.group().state().has(GroupState.Trait.BEST_EFFORT_DELETION)
        && disruptor.hold(bin).isEmpty();
  }

  /**
   * Tries the node alone, and then adds others one at a time, each time the one with which the most
   * is saved. A set may have to grow past a loss before it gains. Of the sets found, the one that
   * gains the most after its evictions is taken.
   */
  Optional<Replacement> bestAround(SettledNode first, List<SettledNode> candidates) {
    Set<SettledNode> partners = partnersOf(first, candidates);
    List<SettledNode> old = Lists.newArrayList(first);
    List<Replacement> found = new ArrayList<>();
    quote(List.of(first)).ifPresent(found::add);
    while (old.size() < MOST_NODES_AT_ONCE && !partners.isEmpty()) {
      List<Replacement> larger =
          partners.stream()
              .flatMap(
                  partner ->
                      quote(ImmutableList.<SettledNode>builder().addAll(old).add(partner).build())
                          .stream())
              .toList();
      SettledNode next =
          larger.stream()
              .max(BY_SAVING)
              .map(best -> best.old().get(old.size()))
              .orElse(partners.iterator().next());
      found.addAll(larger);
      partners.remove(next);
      old.add(next);
    }
    return found.stream()
        .filter(each -> ConsolidationValue.isWorthwhile(each.old(), each.rehousing().bill()))
        .max(
            Comparator.comparingDouble(
                each -> ConsolidationValue.gain(each.old(), each.rehousing().bill())));
  }

  /**
   * Its neighbours in the order of waste, which are often like it, and the most wasteful of all.
   */
  private Set<SettledNode> partnersOf(SettledNode first, List<SettledNode> candidates) {
    List<SettledNode> neighbours =
        candidates.subList(
            Iterables.indexOf(candidates, each -> each.bin().equals(first.bin())),
            candidates.size());
    return Stream.concat(
            neighbours.stream().filter(other -> mayJoin(other, first)).limit(MOST_PARTNERS / 2),
            candidates.stream().filter(other -> mayJoin(other, first)).limit(MOST_PARTNERS))
        .distinct()
        .limit(MOST_PARTNERS)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private boolean mayJoin(SettledNode other, SettledNode first) {
    return !other.bin().equals(first.bin())
        && other.hasGpus() == first.hasGpus()
        && ConsolidationValue.isWorthAdding(other, first)
        && mayReplace(other.bin())
        && disruptor.budgetHold(other.bin()).isEmpty();
  }

  private Optional<Replacement> quote(List<SettledNode> old) {
    double cost = old.stream().mapToDouble(SettledNode::cost).sum();
    return JointRehousing.find(Lists.transform(old, SettledNode::bin), provisioner.get(), plan)
        .filter(rehousing -> isAcceptable(rehousing.bill(), old))
        .map(rehousing -> new Replacement(old, rehousing, cost - rehousing.bill().cost()));
  }

  /** It must not buy in a group of lower priority, and must leave each group its minimum. */
  private boolean isAcceptable(Bill bill, List<SettledNode> old) {
    return old.stream()
        .map(each -> each.bin().group())
        .allMatch(
            group ->
                bill.worstTier() <= plan.costs().market().tier(group)
                    && old.stream()
                            .filter(each -> each.bin().group().id().equals(group.id()))
                            .count()
                        <= disruptor.aboveMinimum(group));
  }
}
