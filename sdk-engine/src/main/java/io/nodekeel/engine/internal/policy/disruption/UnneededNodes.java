package io.nodekeel.engine.internal.policy.disruption;

import com.google.common.collect.Comparators;
import io.nodekeel.api.policy.NodeView;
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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Removes nodes that are empty, or whose pods fit on other nodes, and says why each of the others
 * stays.
 */
public final class UnneededNodes implements DisruptionMethod {
  private static final Reason ONLY_DEARER_ROOM =
      Reason.of(
          Reason.Code.NO_ROOM_ELSEWHERE,
          "Its pods fit only on empty nodes that cost as much as it does.");

  /**
   * Nodes that are already waiting go first and keep their room, or their timers would never end.
   * Reserved nodes come last, so that the others may take their room.
   */
  private static final Comparator<Candidate> ORDER =
      Comparator.<Candidate, Boolean>comparing(each -> each.paidFor)
          .thenComparing(each -> each.unneededSince)
          .thenComparing(Comparator.<Candidate>comparingDouble(each -> each.waste).reversed());

  private final PlanState plan;

  private final double wellUsed;
  private final HeadroomRetention headroom;

  public UnneededNodes(PlanState plan, double wellUsed) {
    this.plan = plan;

    this.wellUsed = wellUsed;
    headroom = plan.costs().headroomRetention(plan.fleet());
  }

  @Override
  public void propose(Disruptor disruptor) {
    List<Candidate> candidates = new ArrayList<>();
    for (Bin bin : plan.fleet().existing()) {
      if (disruptor.hasDecided(bin)) {
        continue;
      }
      Reason reason = plainReasonToKeep(bin, disruptor);
      if (reason == null) {
        candidates.add(new Candidate(bin, disruptor));
      } else {
        plan.output().keep(bin.name(), reason);
      }
    }
    candidates.sort(ORDER);
    candidates.forEach(disruptor::remove);
  }

  /** A reason that needs no trial placement. */
  private @Nullable Reason plainReasonToKeep(Bin bin, Disruptor disruptor) {
    if (!bin.isManaged()) {
      return Wording.withoutGroup(bin.view(), plan.snapshot());
    } else if (bin.view().phase() == NodeView.Phase.STARTING) {
      return Wording.STARTING;
    } else if (plan.reservation(bin).isPresent()) {
      return plan.reservation(bin).orElseThrow();
    }
    double utilization = bin.utilization();
    if (utilization >= wellUsed && !bin.isClaimed() && bin.isOpen() && !bin.isIdle()) {
      return Wording.wellUsed(utilization);
    }
    return disruptor
        .hold(bin)
        .or(() -> plan.retention(bin))
        .or(() -> waitIfPaidFor(bin))
        .orElse(null);
  }

  /** An empty reserved node stays open while it waits, so that a replacement may still fill it. */
  private Optional<Reason> waitIfPaidFor(Bin bin) {
    Duration unneededTime = bin.group().options().unneededTime();
    return !plan.costs().isPaidFor(bin) || plan.hasLasted(timerOf(bin), unneededTime)
        ? Optional.empty()
        : Optional.of(Wording.unneededUntil(plan.since(timerOf(bin)).plus(unneededTime)));
  }

  private static String timerOf(Bin bin) {
    return "unneeded/" + bin.name();
  }

  private final class Candidate implements Command {
    private final Bin bin;
    private final Disruptor disruptor;
    private final String timer;
    private final Instant unneededSince;
    private final double waste;
    private final boolean takesPods;
    private final boolean paidFor;

    Candidate(Bin bin, Disruptor disruptor) {
      this.bin = bin;
      this.disruptor = disruptor;
      timer = timerOf(bin);
      paidFor = plan.costs().isPaidFor(bin);
      unneededSince = plan.since(timer);
      waste = plan.costs().costOf(bin) * (1 - bin.utilization());
      takesPods = bin.isOpen();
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
      return !dueAt().isAfter(plan.now())
              && bin.view().node().pods().stream().anyMatch(Closing::isSpread)
          ? Rehousing.asScheduled(plan)
          : Rehousing.onExistingNodes(plan);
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
              since,
              plan.costs().evictionCost(Evictions.podsToHouse(bin.view().node())),
              plan.costs().costOf(bin)));
    }

    @Override
    public Reason reason() {
      return paidFor ? Wording.RESERVATION_FREED : Wording.removal(bin.view().node());
    }

    /** Nothing is saved by moving pods to empty nodes that could have gone instead. */
    @Override
    public Optional<Reason> objectionTo(List<Fleet.Placed> moves) {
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
      Instant due =
          Comparators.max(
              dueAt(), takesPods ? headroom.worthKeepingUntil(bin, unneededSince) : Instant.MIN);
      return plan.hasLasted(timer, Duration.between(unneededSince, due))
          ? Optional.empty()
          : Optional.of(Wording.unneededUntil(due));
    }
  }
}
