package io.nodekeel.engine.internal.policy.disruption;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import io.nodekeel.engine.internal.policy.quota.Readmission;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The one way in which the default policy removes a node, whatever the reason: it checks holds and
 * budgets, finds room for the pods, and ties the removal to the growth that it needs.
 */
public final class Disruptor implements PlanStep {
  private static final Reason BATCHING =
      Reason.of(
          Reason.Code.BATCHING,
          "Its replacement is ordered in a moment, with the nodes for pods that are pending.");

  private final PlanState plan;
  private final List<DisruptionMethod> methods;
  private final RemovalLedger ledger;
  private final Readmission readmission;
  private final Set<Bin> decided = new HashSet<>();

  public Disruptor(PlanState plan, List<DisruptionMethod> methods) {
    this.plan = plan;
    this.methods = methods;
    ledger = new RemovalLedger(plan.snapshot());
    readmission = new Readmission(plan.snapshot());
  }

  @Override
  public void run() {
    methods.forEach(method -> method.propose(this));
  }

  /**
   * Puts the node's removal in the plan, or the reason why it stays. A node that only waits its
   * turn keeps its claim on room, or later nodes could take that room for ever; nothing is bought
   * for it yet.
   *
   * @return why the node stays; empty if it goes
   */
  Optional<Reason> remove(Command command) {
    decided.add(command.node());
    Optional<Reason> stays = tryToRemove(command);
    stays.ifPresent(reason -> plan.output().keep(command.node().name(), reason));
    return stays;
  }

  /** Says why a node stays that a method has considered. */
  void keep(Bin bin, Reason reason) {
    decided.add(bin);
    plan.output().keep(bin.name(), reason);
  }

  /** Whether an earlier method has removed the node, or said why it stays. */
  boolean hasDecided(Bin bin) {
    return !decided.isEmpty() && decided.contains(bin);
  }

  /** What forbids the removal of a managed node, given what the plan holds so far. */
  Optional<Reason> hold(Bin bin) {
    return bin.isClaimed()
        ? Optional.of(plan.claimOn(bin))
        : ledger
            .hold(bin.view(), bin.group())
            .or(() -> ledger.workingMinimumHold(bin.view(), bin.group()))
            .or(() -> readmission.obstacle(bin.view().node()))
            .or(() -> plan.fleet().failingClaim(bin));
  }

  /** Whether nothing holds the node but the pods that the plan has put on it. */
  boolean couldGoIfUnclaimed(Bin bin) {
    return ledger.hold(bin.view(), bin.group()).isEmpty();
  }

  /** Present if the node has to wait for other drains in its group. */
  Optional<Reason> budgetHold(Bin bin) {
    return ledger.groupBudgetHold(bin.view().node(), bin.group());
  }

  /** How many more nodes the group may lose. */
  int aboveMinimum(GroupView group) {
    return ledger.aboveMinimum(group);
  }

  /**
   * Gives back nodes that are on their way. They have no pods, so only the minimum can hold them.
   */
  void withdraw(GroupView group, int count, Reason reason) {
    ledger.recordLeaving(group, count);
    plan.output().add(new Action.Withdraw(group.id(), count, reason));
  }

  private Optional<Reason> tryToRemove(Command command) {
    Bin bin = command.node();
    Fleet fleet = plan.fleet();
    int mark = fleet.mark();
    int binsBefore = fleet.bins().size();
    int movesBefore = fleet.placements().size();
    Optional<Bin> forMinimum =
        command.replacesAtMinimum() ? buyForMinimum(bin.group()) : Optional.empty();

    Optional<Reason> obstacle =
        hold(bin)
            .or(() -> command.rehousing().vacate(bin).map(Wording::noRoomFor))
            .or(() -> plan.costs().spot().objectionTo(fleet.placementsSince(movesBefore)))
            .or(() -> command.objectionTo(fleet.placementsSince(movesBefore)));
    if (obstacle.isPresent()) {
      fleet.rollBack(mark);
      return obstacle;
    }

    boolean buys = fleet.bins().size() > binsBefore;
    List<Bin> awaited =
        fleet.placementsSince(movesBefore).stream()
            .map(Fleet.Placed::bin)
            .filter(to -> !to.exists())
            .distinct()
            .toList();
    Optional<Reason> wait =
        command.delay().or(() -> budgetHold(bin)).or(() -> waitForGrowth(awaited, buys));
    if (wait.isPresent() && buys) {
      fleet.rollBack(mark);
      return wait;
    }
    ledger.recordLeaving(bin.view().node(), bin.group());
    if (wait.isEmpty()) {
      commit(command, awaited, forMinimum);
    }
    return wait;
  }

  private Optional<Bin> buyForMinimum(GroupView group) {
    if (aboveMinimum(group) != 0 || plan.purchases().limits().remaining(group) == 0) {
      return Optional.empty();
    }
    ledger.recordLeaving(group, -1);
    plan.fleet().onRollBack(() -> ledger.recordLeaving(group, 1));
    return Optional.of(plan.purchases().buy(group));
  }

  /** The engine can make a drain wait only for growth that the same plan orders. */
  private Optional<Reason> waitForGrowth(List<Bin> awaited, boolean buys) {
    if (plan.growth().isPostponed()
        && (buys
            || awaited.stream().anyMatch(to -> plan.purchases().limits().bought(to.group()) > 0))) {
      return Optional.of(BATCHING);
    }
    return awaited.stream()
        .map(Bin::group)
        .filter(group -> plan.purchases().limits().bought(group) == 0)
        .findFirst()
        .map(
            group ->
                Reason.of(
                    Reason.Code.NODE_ON_ITS_WAY,
                    "It goes once its replacement, a node of group " + group.id() + ", is ready."));
  }

  private void commit(Command command, List<Bin> awaited, Optional<Bin> forMinimum) {
    Bin bin = command.node();
    Reason reason = command.reason();
    ledger.recordDrain(bin.view().node(), bin.group());
    Stream.concat(awaited.stream(), forMinimum.stream())
        .filter(plan.purchases()::isBought)
        .forEach(replacement -> plan.growth().orderReplacement(replacement, bin.name(), reason));
    plan.markRemoved(bin);
    readmission.recordEviction(bin.view().node());
    plan.output()
        .add(
            new Action.Remove(
                bin.name(),
                awaited.stream().map(to -> to.group().id()).collect(toImmutableSet()),
                reason));
  }
}
