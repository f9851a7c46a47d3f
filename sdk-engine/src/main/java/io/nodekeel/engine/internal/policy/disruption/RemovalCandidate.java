package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.policy.cost.CostModel;
import io.nodekeel.engine.internal.policy.cost.HeadroomRetention;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A node that goes if its pods fit on the others, and have done so for long enough. */
final class RemovalCandidate implements Command {
  private static final Reason ONLY_DEARER_ROOM =
      Reason.of(
          Reason.Code.NO_ROOM_ELSEWHERE,
          "Its pods fit only on empty nodes that cost as much as it does.");

  /**
   * Nodes that are already waiting go first and keep their room, or their timers would never end.
   * Reserved nodes come last, so that the others may take their room.
   */
  static final Comparator<RemovalCandidate> ORDER =
      Comparator.<RemovalCandidate, Boolean>comparing(each -> each.paidFor)
          .thenComparing(each -> each.unneededSince)
          .thenComparing(
              Comparator.<RemovalCandidate>comparingDouble(each -> each.waste).reversed());

  private final PlanState plan;
  private final HeadroomRetention headroom;

  /** The nodes that evicted pods will avoid. */
  private final Set<Bin> goingNext;

  private final Bin bin;
  private final Disruptor disruptor;
  private final String timer;
  private final Instant unneededSince;
  private final double waste;
  private final boolean takesPods;
  private final boolean paidFor;

  RemovalCandidate(
      Bin bin,
      PlanState plan,
      Disruptor disruptor,
      HeadroomRetention headroom,
      Set<Bin> goingNext) {
    this.plan = plan;
    this.headroom = headroom;
    this.goingNext = goingNext;
    this.bin = bin;
    this.disruptor = disruptor;
    timer = timerOf(bin);
    paidFor = plan.costs().isPaidFor(bin);
    unneededSince = plan.since(timer);
    waste = plan.costs().costOf(bin) * (1 - bin.utilization());
    takesPods = bin.isOpen();
  }

  static String timerOf(Bin bin) {
    return "unneeded/" + bin.name();
  }

  /** Whether an earlier pass found it unneeded. */
  boolean isWaiting() {
    return unneededSince.isBefore(plan.now());
  }

  boolean mayGoNow() {
    return isWaiting() && !dueAt().isAfter(plan.now()) && disruptor.budgetHold(bin).isEmpty();
  }

  /** Keeps its timer running without a trial, and says until when. */
  Reason keepWaiting() {
    plan.hasLasted(timer, Duration.between(unneededSince, dueAt()));
    disruptor.expectToLeave(bin);
    return Wording.unneededUntil(dueAt());
  }

  @Override
  public Bin node() {
    return bin;
  }

  /**
   * Which nodes can go is judged by a tight packing, and the drain itself by the pods' scheduler.
   */
  @Override
  public Rehousing rehousing() {
    return !dueAt().isAfter(plan.now()) && hasSpreadPods()
        ? Rehousing.asScheduled(plan, goingNext)
        : Rehousing.onExistingNodes(plan);
  }

  boolean hasSpreadPods() {
    return bin.summary().spread();
  }

  /**
   * The node must also have been unneeded, or unchanged, for long enough to repay its pods' move.
   */
  private Instant dueAt() {
    Duration unneededTime = bin.group().options().unneededTime();
    if (bin.isIdle() || unneededTime.isZero()) {
      return unneededSince.plus(unneededTime);
    }
    Instant since = Comparators.min(unneededSince, NodeSummary.unchangedSince(bin.view()));
    return Comparators.max(
        unneededSince.plus(unneededTime),
        CostModel.repaidAt(
            since, plan.costs().evictionCost(bin.podsToHouse()), plan.costs().costOf(bin)));
  }

  @Override
  public Reason reason() {
    return paidFor ? Wording.RESERVATION_FREED : Wording.removal(bin.view().node());
  }

  /** Nothing is saved by moving pods to empty nodes that could have gone instead. */
  @Override
  public Optional<Reason> objectionTo(List<Fleet.Placed> moves) {
    if (Iterables.all(moves, move -> !move.bin().summary().drained())) {
      return Optional.empty();
    }
    double keptAlive =
        moves.stream()
            .map(Fleet.Placed::bin)
            .distinct()
            .filter(
                to ->
                    to.isManaged()
                        && Evictions.isDrained(to.view().node())
                        && plan.retention(to).isEmpty()
                        && disruptor.couldGoIfUnclaimed(to))
            .mapToDouble(plan.costs()::costOf)
            .sum();
    return takesPods && keptAlive >= plan.costs().costOf(bin)
        ? Optional.of(ONLY_DEARER_ROOM)
        : Optional.empty();
  }

  @Override
  public Optional<Reason> delay() {
    Instant due = dueAt();
    if (takesPods && !due.isAfter(plan.now())) {
      due = Comparators.max(due, headroom.worthKeepingUntil(bin, unneededSince));
    }
    return plan.hasLasted(timer, Duration.between(unneededSince, due))
        ? Optional.empty()
        : Optional.of(Wording.unneededUntil(due));
  }
}
