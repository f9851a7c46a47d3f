package io.nodekeel.engine.internal.policy;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the nodes that the cluster can do without, and says why each of the others stays. */
final class ScaleDown {
  /** Demand that vanishes often comes back, and a node half booted is worth a short wait. */
  private static final Duration SURPLUS_TIME = Duration.ofMinutes(5);

  private static final Reason SURPLUS =
      Reason.of(Reason.Code.UNNEEDED, "No pending pod needs them any more.");

  private static final Reason ONLY_DEARER_ROOM =
      Reason.of(
          Reason.Code.NO_ROOM_ELSEWHERE,
          "Its pods fit only on empty nodes that cost as much as it does.");

  private record Candidate(Bin bin, String timer, Instant unneededSince, double waste) {}

  /** Nodes that are already waiting keep their claim on room, or their timers would never end. */
  private static final Comparator<Candidate> ORDER =
      Comparator.comparing(Candidate::unneededSince)
          .thenComparing(Comparator.comparingDouble(Candidate::waste).reversed());

  private final Draft draft;
  private final Set<Bin> spares;
  private final double wellUsed;
  private final Patience patience;
  private final RemovalLedger ledger;

  ScaleDown(
      Draft draft, RemovalLedger ledger, Set<Bin> spares, double wellUsed, Patience patience) {
    this.draft = draft;
    this.spares = spares;
    this.wellUsed = wellUsed;
    this.ledger = ledger;
    this.patience = patience;
  }

  void plan() {
    draft.snapshot.groups().values().forEach(this::withdrawSurplus);
    List<Candidate> candidates = new ArrayList<>();
    for (Bin bin : draft.fleet.existing()) {
      if (Repairs.handles(bin)) {
        continue;
      }
      Reason reason = plainReasonToKeep(bin);
      if (reason == null) {
        String timer = "unneeded/" + bin.name();
        candidates.add(
            new Candidate(
                bin, timer, draft.context.since(timer), cost(bin) * (1 - bin.utilization())));
      } else {
        keep(bin, reason);
      }
    }
    candidates.sort(ORDER);
    for (Candidate candidate : candidates) {
      tryToRemove(candidate).ifPresent(reason -> keep(candidate.bin(), reason));
    }
  }

  private void withdrawSurplus(GroupView group) {
    if (group.upcoming() == 0 || group.shrinkBlocked().isPresent()) {
      return;
    }
    long unclaimed =
        draft.fleet.newNodes(group.id()).stream()
            .filter(bin -> bin.isOpen() && bin.isIdle() && !draft.isBought(bin))
            .count();
    int surplus =
        (int) Math.min(unclaimed, Math.min(group.withdrawable(), ledger.aboveMinimum(group)));
    Duration wait = Comparators.min(SURPLUS_TIME, group.options().unneededTime());
    if (surplus > 0 && draft.hasLasted("surplus/" + group.id(), wait)) {
      ledger.recordLeaving(group, surplus);
      draft.plan.add(new Action.Withdraw(group.id(), surplus, SURPLUS));
    }
  }

  /** A reason that needs no trial placement. */
  private @Nullable Reason plainReasonToKeep(Bin bin) {
    if (!bin.isManaged()) {
      return Wording.withoutGroup(bin.view(), draft.snapshot);
    } else if (bin.view().phase() == NodeView.Phase.STARTING) {
      return Wording.STARTING;
    } else if (!spares.isEmpty() && spares.contains(bin)) {
      return Purchases.spareReason(bin.group());
    }
    double utilization = bin.utilization();
    if (bin.isClaimed()) {
      return Wording.ROOM_NEEDED;
    } else if (utilization >= wellUsed && bin.isOpen() && !bin.isIdle() && !isReplaced(bin)) {
      return Wording.wellUsed(utilization);
    }
    return ledger.hold(bin.view(), bin.group()).orElse(null);
  }

  /** Removes the node, or says why not. Earlier candidates may have used its room or its budget. */
  private Optional<Reason> tryToRemove(Candidate candidate) {
    Bin bin = candidate.bin();
    Node node = bin.view().node();
    GroupView group = bin.group();
    boolean usable = bin.isOpen();
    Optional<Reason> hold =
        bin.isClaimed()
            ? Optional.of(Wording.ROOM_NEEDED)
            : ledger
                .hold(bin.view(), group)
                .or(() -> ledger.workingMinimumHold(bin.view(), group))
                .or(() -> vacate(bin));
    if (hold.isPresent()) {
      return hold;
    }
    ledger.recordLeaving(node, group);
    Duration unneededTime = usable ? patience.forNext(bin) : group.options().unneededTime();
    if (!draft.hasLasted(candidate.timer(), unneededTime)) {
      return Optional.of(Wording.unneededUntil(candidate.unneededSince().plus(unneededTime)));
    }
    Optional<Reason> budget = ledger.groupBudgetHold(node, group);
    if (budget.isEmpty()) {
      ledger.recordDrain(node, group);
      draft.remove(bin, ImmutableSet.of(), Wording.removal(node));
    }
    return budget;
  }

  /** Moves the node's pods in the fleet, unless that only keeps as much idle capacity alive. */
  private Optional<Reason> vacate(Bin bin) {
    boolean usable = bin.isOpen();
    int mark = draft.fleet.mark();
    int start = draft.fleet.placements().size();
    Optional<Pod> homeless = draft.fleet.vacate(bin, Bin::exists);
    if (homeless.isPresent()) {
      return homeless.map(Wording::noRoomFor);
    }
    if (usable && costOfNodesWoken(start) >= cost(bin)) {
      draft.fleet.rollBack(mark);
      return Optional.of(ONLY_DEARER_ROOM);
    }
    return Optional.empty();
  }

  /**
   * The cost of the empty nodes that could have gone but for the placements from {@code start} on.
   */
  private double costOfNodesWoken(int start) {
    List<Fleet.Placed> placements = draft.fleet.placements();
    return placements.subList(start, placements.size()).stream()
        .map(Fleet.Placed::bin)
        .distinct()
        .filter(
            to ->
                to.isManaged()
                    && Evictions.isDrained(to.view().node())
                    && ledger.hold(to.view(), to.group()).isEmpty())
        .mapToDouble(this::cost)
        .sum();
  }

  private boolean isReplaced(Bin bin) {
    Set<String> replaced = draft.memory.search().replaced();
    return !replaced.isEmpty() && replaced.contains(bin.name());
  }

  private void keep(Bin bin, Reason reason) {
    draft.plan.keep(bin.name(), reason);
  }

  private double cost(Bin bin) {
    return draft.market.cost(bin.group(), bin.room().shape());
  }
}
