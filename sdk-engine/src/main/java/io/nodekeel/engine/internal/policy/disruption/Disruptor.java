package io.nodekeel.engine.internal.policy.disruption;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import io.nodekeel.engine.internal.policy.quota.Readmission;
import java.util.HashSet;
import java.util.LinkedHashSet;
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
  private final MoveLimits moveLimits;
  private final Set<Bin> decided = new HashSet<>();

  /** The nodes that go, or that wait their turn and count as going. */
  private final Set<Bin> leaving = new HashSet<>();

  private final Set<Bin> successors = new HashSet<>();

  /** By group, the nodes that the plan buys and the ledger knows of. */
  private final Multiset<String> credited = HashMultiset.create();

  public Disruptor(PlanState plan, List<DisruptionMethod> methods) {
    this.plan = plan;
    this.methods = methods;
    ledger = new RemovalLedger(plan.snapshot());
    readmission = new Readmission(plan.snapshot());
    moveLimits = new MoveLimits(plan);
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

  /** Counts a node as waiting to go, on the strength of an earlier pass. */
  void expectToLeave(Bin bin) {
    plan.fleet().setAside(bin);
    leaving.add(bin);
  }

  /** Whether an earlier method has removed the node, or said why it stays. */
  boolean hasDecided(Bin bin) {
    return !decided.isEmpty() && decided.contains(bin);
  }

  /** Whether it goes, or would if its time had come. */
  public boolean isLeaving(Bin bin) {
    return leaving.contains(bin);
  }

  /** What forbids the removal of a managed node, given what the plan holds so far. */
  Optional<Reason> hold(Bin bin) {
    return hold(bin, RemovalTerms.ordinary(bin.view()), true);
  }

  private Optional<Reason> hold(Bin bin, RemovalTerms terms, boolean keepsWorkingMinimum) {
    if (bin.isClaimed()) {
      return Optional.of(plan.claimOn(bin));
    }
    return ledger
        .hold(bin.view(), bin.group(), terms)
        .or(
            () ->
                keepsWorkingMinimum
                    ? ledger.workingMinimumHold(bin.view(), bin.group())
                    : Optional.empty())
        .or(
            () ->
                terms.scope() == EvictionScope.ALL_OR_NONE
                    ? readmission.obstacle(bin.view()).or(() -> plan.fleet().failingClaim(bin))
                    : Optional.empty())
        .or(
            () ->
                terms.cause() == DisruptionCause.CONSOLIDATION
                    ? moveLimits.hold(bin)
                    : Optional.empty());
  }

  /** Whether nothing holds the node but the pods that the plan has put on it. */
  boolean couldGoIfUnclaimed(Bin bin) {
    return ledger.hold(bin.view(), bin.group(), RemovalTerms.ordinary(bin.view())).isEmpty();
  }

  /** Whether its group needs the node to have its minimum of working nodes. */
  boolean makesUpMinimum(Bin bin) {
    return ledger.workingMinimumHold(bin.view(), bin.group()).isPresent();
  }

  /** Whether a removal in the group counts on a node that is on its way to keep the minimum. */
  boolean awaitsSuccessor(GroupView group) {
    return ledger.lacksWorkingNodes(group);
  }

  /** Present if the node has to wait for other removals in its group, or for a schedule. */
  Optional<Reason> budgetHold(Bin bin) {
    return budgetHold(bin, RemovalTerms.ordinary(bin.view()));
  }

  Optional<Reason> budgetHold(Bin bin, RemovalTerms terms) {
    return ledger.budgets().hold(bin.view(), bin.group(), terms);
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
    RemovalTerms terms = command.terms();
    Optional<Bin> forMinimum =
        command.replacesAtMinimum() ? buyForMinimum(bin.group()) : Optional.empty();
    Optional<Bin> successor =
        command.needsSuccessor() ? successorIn(bin.group()) : Optional.empty();

    Optional<Reason> obstacle =
        hold(bin, terms, successor.isEmpty() && !command.waivesWorkingMinimum())
            .or(() -> command.rehousing().vacate(bin).map(pod -> noRoomFor(pod, terms)))
            .or(() -> plan.costs().spot().objectionTo(fleet.placementsSince(movesBefore)))
            .or(() -> command.objectionTo(fleet.placementsSince(movesBefore)));
    if (obstacle.isPresent()) {
      fleet.rollBack(mark);
      return obstacle;
    }

    boolean buys = fleet.bins().size() > binsBefore;
    Set<Bin> absent = new LinkedHashSet<>();
    for (Fleet.Placed move : fleet.placementsSince(movesBefore)) {
      if (!move.bin().exists()) {
        absent.add(move.bin());
      }
    }
    successor.filter(to -> !to.exists()).ifPresent(absent::add);
    List<Bin> awaited = List.copyOf(absent);
    Optional<Reason> turn = command.delay().or(() -> budgetHold(bin, terms));
    Optional<Reason> wait = turn.or(() -> waitForGrowth(awaited, buys));
    if (wait.isPresent() && buys) {
      fleet.rollBack(mark);
      return wait;
    }
    ledger.recordLeaving(bin.view(), bin.group());
    leaving.add(bin);
    // A node whose replacement an earlier plan ordered has begun its turn.
    if (wait.isEmpty() || (turn.isEmpty() && terms.need().isPresent())) {
      ledger.budgets().record(bin.view(), bin.group());
    }
    if (wait.isEmpty()) {
      commit(command, awaited, forMinimum);
    }
    return wait;
  }

  private Reason noRoomFor(Pod pod, RemovalTerms terms) {
    Reason reason = Wording.noRoomFor(pod);
    return terms.need().isPresent() ? plan.costs().spot().withRemedy(reason, pod) : reason;
  }

  private Optional<Bin> buyForMinimum(GroupView group) {
    if (!plan.growth().isPostponed()) {
      credit(group, plan.purchases().limits().bought(group) - credited.count(group.id()));
    }
    return aboveMinimum(group) == 0 ? buy(group) : Optional.empty();
  }

  /** A node of the group that is on its way and stands in for no other, or else a new one. */
  private Optional<Bin> successorIn(GroupView group) {
    Optional<Bin> successor =
        Lists.reverse(plan.fleet().newNodes(group.id())).stream()
            .filter(bin -> !successors.contains(bin) && plan.retention(bin).isEmpty())
            .findFirst()
            .or(() -> buy(group));
    successor.ifPresent(
        bin -> {
          successors.add(bin);
          plan.fleet().onRollBack(() -> successors.remove(bin));
        });
    return successor;
  }

  private Optional<Bin> buy(GroupView group) {
    if (plan.purchases().limits().remaining(group) == 0) {
      return Optional.empty();
    }
    credit(group, 1);
    return Optional.of(plan.purchases().buy(group));
  }

  /** Counts nodes that the plan buys toward the group's minimum, as the guard will. */
  private void credit(GroupView group, int count) {
    credited.add(group.id(), count);
    ledger.recordLeaving(group, -count);
    plan.fleet()
        .onRollBack(
            () -> {
              credited.remove(group.id(), count);
              ledger.recordLeaving(group, count);
            });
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

    Stream.concat(awaited.stream(), forMinimum.stream())
        .filter(plan.purchases()::isBought)
        .forEach(replacement -> plan.growth().orderReplacement(replacement, bin.name(), reason));
    plan.markRemoved(bin);
    if (command.terms().cause() == DisruptionCause.CONSOLIDATION) {
      moveLimits.record(bin);
    }
    readmission.recordEviction(bin.view());
    plan.output()
        .add(
            new Action.Remove(
                bin.name(),
                awaited.stream().map(to -> to.group().id()).collect(toImmutableSet()),
                reason));
  }
}
