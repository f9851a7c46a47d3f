package io.nodekeel.engine.internal.policy.disruption;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.cost.ConsolidationValue;
import io.nodekeel.engine.internal.policy.cost.SettledNode;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Finds a set of nodes whose pods would run more cheaply on other nodes, or on new ones. */
final class ReplacementFinder {

  private static final int MOST_NODES_AT_ONCE = 4;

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
   * Combines the node first with its neighbours in the order of waste, which are often like it, and
   * then with the most wasteful of all.
   */
  Optional<Replacement> bestAround(SettledNode first, List<SettledNode> candidates) {
    return IntStream.of(candidates.indexOf(first), 0)
        .distinct()
        .mapToObj(from -> bestWith(first, candidates.subList(from, candidates.size())))
        .flatMap(Optional::stream)
        .max(Comparator.comparingDouble(Replacement::saving));
  }

  /** Tries the node alone, and then with more and more others of its kind. */
  private Optional<Replacement> bestWith(SettledNode first, List<SettledNode> candidates) {
    List<SettledNode> old = Lists.newArrayList(first);
    Iterator<SettledNode> others =
        candidates.stream().filter(other -> mayJoin(other, first)).iterator();
    Replacement best = null;
    while (true) {
      Replacement next = worthwhile(List.copyOf(old)).orElse(null);
      if (next != null && (best == null || next.saving() > best.saving())) {
        best = next;
      }
      if (old.size() == MOST_NODES_AT_ONCE || !others.hasNext()) {
        return Optional.ofNullable(best);
      }
      old.add(others.next());
    }
  }

  private boolean mayJoin(SettledNode other, SettledNode first) {
    return !other.bin().equals(first.bin())
        && other.hasGpus() == first.hasGpus()
        && mayReplace(other.bin())
        && disruptor.budgetHold(other.bin()).isEmpty()
        && ConsolidationValue.isWorthAdding(other, first);
  }

  private Optional<Replacement> worthwhile(List<SettledNode> old) {
    double cost = old.stream().mapToDouble(SettledNode::cost).sum();
    return JointRehousing.find(Lists.transform(old, SettledNode::bin), provisioner.get(), plan)
        .filter(rehousing -> isAcceptable(rehousing.bill(), old))
        .map(rehousing -> new Replacement(old, rehousing, cost - rehousing.bill().cost()))
        .filter(found -> ConsolidationValue.isWorthwhile(old, found.rehousing().bill()));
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
