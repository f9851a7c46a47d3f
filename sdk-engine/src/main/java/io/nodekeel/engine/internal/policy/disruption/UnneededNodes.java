package io.nodekeel.engine.internal.policy.disruption;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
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

  private static final Reason NOT_YET_SEARCHED =
      Reason.of(
          Reason.Code.OTHER,
          "Whether its pods fit elsewhere is not known yet; in a cluster this large that takes several passes.");

  private static final Duration BETWEEN_PARTS = Duration.ofSeconds(5);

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
    findGoingNext(candidates);
    search(candidates);
  }

  /**
   * Spread pods would otherwise be planned on every candidate, and so keep them all. Timers show
   * which nodes earlier passes found unneeded. Without an unneeded-time, a tight packing is tried.
   */
  private void findGoingNext(List<Candidate> candidates) {
    List<Candidate> untimed = new ArrayList<>();
    for (Candidate each : candidates) {
      if (each.unneededSince.isBefore(plan.now())) {
        goingNext.add(each.bin);
      } else if (each.bin.group().options().unneededTime().isZero()) {
        untimed.add(each);
      }
    }
    if (untimed.stream().anyMatch(Candidate::hasSpreadPods)) {
      int mark = plan.fleet().mark();
      BooleanSupplier mayGoOn = plan.effortForSavings();
      for (Candidate each : untimed) {
        if (mayGoOn.getAsBoolean()
            && !each.bin.isClaimed()
            && plan.fleet().vacate(each.bin, Bin::exists).isEmpty()) {
          goingNext.add(each.bin);
        }
      }
      plan.fleet().rollBack(mark);
    }
  }

  /**
   * Tries as many candidates as the pass has effort for, those first that this round has yet to
   * reach. The others keep what was last found. No node goes on such old findings.
   */
  private void search(List<Candidate> candidates) {
    UnneededRound last = plan.recall(UnneededRound.class).orElse(UnneededRound.NONE);
    BooleanSupplier mayGoOn = plan.effortForSavings();
    Map<Boolean, List<Candidate>> byDone =
        candidates.stream()
            .collect(Collectors.partitioningBy(each -> last.done().contains(each.bin.name())));
    List<Candidate> done = requireNonNull(byDone.get(true));
    done.stream()
        .filter(each -> mayGoOn.getAsBoolean() && each.mayGoNow())
        .forEach(Candidate::tryOut);
    done.stream().filter(each -> !each.tried).forEach(each -> each.carryOver(last));
    boolean finished = true;
    for (Candidate each : requireNonNull(byDone.get(false))) {
      if (each.bin.isIdle() || mayGoOn.getAsBoolean()) {
        each.tryOut();
      } else {
        each.carryOver(last);
        finished = false;
      }
    }
    if (!finished) {
      plan.output().revisitAt(plan.now().plus(BETWEEN_PARTS));
    }
    plan.remember(
        UnneededRound.class,
        finished && done.isEmpty() ? UnneededRound.NONE : roundAfter(candidates, last, finished));
  }

  private static UnneededRound roundAfter(
      List<Candidate> candidates, UnneededRound last, boolean finished) {
    ImmutableMap.Builder<String, UnneededRound.Verdict> verdicts = ImmutableMap.builder();
    ImmutableSet.Builder<String> done = ImmutableSet.builder();
    for (Candidate each : candidates) {
      String name = each.bin.name();
      Optional.ofNullable(each.tried ? each.verdict() : last.verdicts().get(name))
          .ifPresent(verdict -> verdicts.put(name, verdict));
      if (!finished && (each.tried || last.done().contains(name))) {
        done.add(name);
      }
    }
    return new UnneededRound(verdicts.buildOrThrow(), done.build());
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
    private boolean tried;
    private @Nullable Reason stays;
    private List<Fleet.Placed> moves = List.of();

    Candidate(Bin bin, Disruptor disruptor) {
      this.bin = bin;
      this.disruptor = disruptor;
      timer = timerOf(bin);
      paidFor = plan.costs().isPaidFor(bin);
      unneededSince = plan.since(timer);
      waste = plan.costs().costOf(bin) * (1 - bin.utilization());
      takesPods = bin.isOpen();
    }

    void tryOut() {
      int start = plan.fleet().placements().size();
      tried = true;
      stays = plan.reservation(bin).or(() -> disruptor.remove(this)).orElse(null);
      if (plan.reservation(bin).isPresent()) {
        disruptor.keep(bin, requireNonNull(stays));
      }
      moves = List.copyOf(plan.fleet().placementsSince(start));
    }

    /** Null if it goes. */
    UnneededRound.@Nullable Verdict verdict() {
      return stays == null
          ? null
          : new UnneededRound.Verdict(
              stays,
              disruptor.isLeaving(bin),
              moves.stream().map(move -> move.bin().name()).collect(toImmutableSet()));
    }

    boolean mayGoNow() {
      return unneededSince.isBefore(plan.now())
          && !dueAt().isAfter(plan.now())
          && disruptor.budgetHold(bin).isEmpty();
    }

    /**
     * A node that waits keeps its timer, and the nodes that have room for its pods are left alone.
     */
    void carryOver(UnneededRound last) {
      UnneededRound.Verdict verdict = last.verdicts().get(bin.name());
      disruptor.keep(
          bin,
          bin.isClaimed()
              ? plan.claimOn(bin)
              : verdict == null ? NOT_YET_SEARCHED : verdict.reason());
      // After a restart only the timer tells that it waits.
      if (bin.isClaimed()
          || !(verdict == null ? unneededSince.isBefore(plan.now()) : verdict.waits())) {
        return;
      }
      plan.hasLasted(timer, Duration.between(unneededSince, dueAt()));
      disruptor.expectToLeave(bin);
      if (verdict != null) {
        verdict.destinations().stream()
            .flatMap(name -> plan.fleet().named(name).stream())
            .forEach(to -> plan.reserve(to, Wording.ROOM_NEEDED));
      }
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
      return bin.view().node().pods().stream().anyMatch(Closing::isSpread);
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
      if (moves.isEmpty()) {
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
}
