package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Tries as many candidates for removal as the pass has effort for. In a large cluster a round over
 * all of them takes several passes, and those that a pass skips keep what was last found. No node
 * goes on such old findings.
 */
final class UnneededSearch {
  private static final Reason NOT_YET_SEARCHED =
      Reason.of(
          Reason.Code.OTHER,
          "Whether its pods fit elsewhere is not known yet; in a cluster this large that takes several passes.");

  private static final Duration BETWEEN_PASSES = Duration.ofSeconds(5);

  /**
   * Why a node stays.
   *
   * @param waits whether its pods have room, so that it only waits for its time or its turn
   * @param destinations the nodes that have that room
   */
  private record Finding(Reason reason, boolean waits, List<String> destinations) {}

  /**
   * What is handed to the next pass, if this one skipped any candidate.
   *
   * @param done the nodes that the round under way has tried
   */
  private record Round(Map<String, Finding> findings, Set<String> done) {
    static final Round NONE = new Round(Map.of(), Set.of());
  }

  private final PlanState plan;
  private final Disruptor disruptor;
  private final Round last;
  private final Map<String, Finding> findings = new HashMap<>();
  private final Set<String> done = new HashSet<>();

  UnneededSearch(PlanState plan, Disruptor disruptor) {
    this.plan = plan;
    this.disruptor = disruptor;
    last = plan.recall(Round.class).orElse(Round.NONE);
  }

  void run(List<RemovalCandidate> candidates) {
    List<RemovalCandidate> skipped = new ArrayList<>();
    List<RemovalCandidate> untried = new ArrayList<>();
    BooleanSupplier mayRetry = plan.effortForSavings();
    for (RemovalCandidate each : candidates) {
      if (!last.done().contains(each.node().name())) {
        untried.add(each);
      } else if (mayRetry.getAsBoolean() && each.mayGoNow()) {
        tryOut(each);
      } else {
        skipped.add(each);
        done.add(each.node().name());
      }
    }
    skipped.forEach(this::carryOver);

    boolean finished = true;
    BooleanSupplier mayGoOn = plan.effortForSavings();
    for (RemovalCandidate each : untried) {
      if (each.node().isIdle() || mayGoOn.getAsBoolean()) {
        tryOut(each);
      } else {
        carryOver(each);
        finished = false;
      }
    }
    if (!finished) {
      plan.output().revisitAt(plan.now().plus(BETWEEN_PASSES));
    }
    plan.remember(
        Round.class,
        finished && skipped.isEmpty()
            ? Round.NONE
            : new Round(findings, finished ? Set.of() : done));
  }

  private void tryOut(RemovalCandidate candidate) {
    Bin bin = candidate.node();
    int start = plan.fleet().placements().size();
    Optional<Reason> reserved = plan.reservation(bin);
    reserved.ifPresent(reason -> disruptor.keep(bin, reason));
    Optional<Reason> stays = reserved.or(() -> disruptor.remove(candidate));
    done.add(bin.name());
    if (stays.isPresent()) {
      List<String> destinations = new ArrayList<>();
      plan.fleet().placementsSince(start).forEach(move -> destinations.add(move.bin().name()));
      findings.put(bin.name(), new Finding(stays.get(), disruptor.isLeaving(bin), destinations));
    }
  }

  /**
   * A node that waits keeps its timer, and the nodes that have room for its pods are left alone.
   */
  private void carryOver(RemovalCandidate candidate) {
    Bin bin = candidate.node();
    Finding finding = last.findings().get(bin.name());
    if (bin.isClaimed()) {
      disruptor.keep(bin, plan.claimOn(bin));
    } else if (finding == null) {
      disruptor.keep(bin, candidate.isWaiting() ? candidate.keepWaiting() : NOT_YET_SEARCHED);
    } else {
      findings.put(bin.name(), finding);
      disruptor.keep(bin, finding.waits() ? candidate.keepWaiting() : finding.reason());
      finding.destinations().stream()
          .flatMap(name -> plan.fleet().named(name).stream())
          .forEach(to -> plan.reserve(to, Wording.ROOM_NEEDED));
    }
  }
}
