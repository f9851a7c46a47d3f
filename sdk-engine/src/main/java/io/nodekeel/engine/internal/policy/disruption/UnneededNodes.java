package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.cost.HeadroomRetention;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Removes nodes that are empty, or whose pods fit on other nodes, and says why each of the others
 * stays.
 */
public final class UnneededNodes implements DisruptionMethod {
  private final PlanState plan;

  private final double wellUsed;
  private final HeadroomRetention headroom;
  private final Set<Bin> goingNext = new HashSet<>();

  public UnneededNodes(PlanState plan, double wellUsed) {
    this.plan = plan;

    this.wellUsed = wellUsed;
    headroom = plan.costs().headroomRetention(plan.fleet());
  }

  @Override
  public void propose(Disruptor disruptor) {
    List<RemovalCandidate> candidates = new ArrayList<>();
    for (Bin bin : plan.fleet().existing()) {
      if (disruptor.hasDecided(bin)) {
        continue;
      }
      Reason reason = plainReasonToKeep(bin, disruptor);
      if (reason == null) {
        candidates.add(new RemovalCandidate(bin, plan, disruptor, headroom, goingNext));
      } else {
        plan.output().keep(bin.name(), reason);
      }
    }
    candidates.sort(RemovalCandidate.ORDER);
    findGoingNext(candidates);
    new UnneededSearch(plan, disruptor).run(candidates);
  }

  /**
   * Spread pods would otherwise be planned on every candidate, and so keep them all. Timers show
   * which nodes earlier passes found unneeded. Without an unneeded-time, a tight packing is tried.
   */
  private void findGoingNext(List<RemovalCandidate> candidates) {
    List<RemovalCandidate> untimed = new ArrayList<>();
    for (RemovalCandidate each : candidates) {
      if (each.isWaiting()) {
        goingNext.add(each.node());
      } else if (each.node().group().options().unneededTime().isZero()) {
        untimed.add(each);
      }
    }
    if (untimed.stream().anyMatch(RemovalCandidate::hasSpreadPods)) {
      int mark = plan.fleet().mark();
      BooleanSupplier mayGoOn = plan.effortForSavings();
      for (RemovalCandidate each : untimed) {
        if (mayGoOn.getAsBoolean()
            && !each.node().isClaimed()
            && plan.fleet().vacate(each.node(), Bin::exists).isEmpty()) {
          goingNext.add(each.node());
        }
      }
      plan.fleet().rollBack(mark);
    }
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
    return !plan.costs().isPaidFor(bin)
            || plan.hasLasted(RemovalCandidate.timerOf(bin), unneededTime)
        ? Optional.empty()
        : Optional.of(
            Wording.unneededUntil(plan.since(RemovalCandidate.timerOf(bin)).plus(unneededTime)));
  }
}
