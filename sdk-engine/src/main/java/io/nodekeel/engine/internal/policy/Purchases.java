package io.nodekeel.engine.internal.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns the nodes that were added to the fleet into growth, with its reasons. */
final class Purchases {
  private static final String BATCH_TIMER = "batch";

  private final Draft draft;
  private final Set<Pod> gangMembers;
  private final Map<String, Reason> reasons = new HashMap<>();
  private final Set<String> forGangs = new HashSet<>();
  private boolean batching;

  /** For each node that is bought as a replacement, the nodes that it replaces. */
  private final SetMultimap<Bin, String> replaced = LinkedHashMultimap.create();

  private final Set<Bin> forOtherDemand = new HashSet<>();

  Purchases(Draft draft, Set<Pod> gangMembers) {
    this.draft = draft;
    this.gangMembers = gangMembers;
  }

  /** Records where each pending pod goes. Call it before anything else is placed. */
  Nominations recordPods(Duration batchDelay) {
    List<Fleet.Placed> placements = draft.fleet.placements();
    Map<String, List<Pod>> boughtFor = new HashMap<>();
    for (Fleet.Placed placed : placements) {
      if (draft.isBought(placed.bin())) {
        forOtherDemand.add(placed.bin());
        boughtFor
            .computeIfAbsent(placed.bin().group().id(), id -> new ArrayList<>())
            .add(placed.pod());
      }
    }
    Optional<Reason> wait = batchWait(boughtFor.values(), batchDelay);
    batching = wait.isPresent();
    boughtFor.forEach(this::recordReason);

    ImmutableMap.Builder<String, Assignment.Target> nominations = ImmutableMap.builder();
    for (Fleet.Placed placed : placements) {
      String podId = placed.pod().id();
      if (wait.isPresent() && draft.isBought(placed.bin())) {
        draft.plan.waiting(podId, wait.get());
        continue;
      }
      Assignment assignment = placed.assignment();
      draft.plan.assign(assignment).waiting(podId, Wording.placedOn(placed.bin()));
      nominations.put(podId, assignment.target());
    }
    return new Nominations(nominations.buildKeepingLast());
  }

  /** Whether this pass buys nothing, because more pods may follow. */
  boolean isBatching() {
    return batching;
  }

  /** Notes that a node which this pass buys is needed for the removal of another. */
  void tie(Bin replacement, String nodeName, Reason reason) {
    justify(replacement.group().id(), reason);
    if (!forOtherDemand.contains(replacement)) {
      replaced.put(replacement, nodeName);
    }
  }

  /** Gives a reason for growth that has none yet. */
  private void justify(String groupId, Reason reason) {
    reasons.putIfAbsent(groupId, reason);
  }

  /** Brings groups up to their minimum and their warm spares, and returns the spares. */
  Set<Bin> addStandingNodes() {
    Set<Bin> spares = new HashSet<>();
    for (GroupView group : draft.snapshot.groups().values()) {
      int belowMinimum =
          group.state().minSize()
              - (group.size() - group.abandoned())
              - draft.growthLimits.bought(group);
      if (belowMinimum > 0) {
        buy(
            group,
            belowMinimum,
            Reason.of(
                Reason.Code.GROUP_MINIMUM,
                "The group is below its minimum of " + group.state().minSize() + "."));
      }
    }
    for (GroupView group : draft.snapshot.groups().values()) {
      int wanted = group.options().spareNodes();
      if (wanted > 0) {
        List<Bin> idle =
            new ArrayList<>(
                draft.fleet.bins().stream()
                    .filter(
                        bin ->
                            bin.isOpen()
                                && bin.isManaged()
                                && bin.group().id().equals(group.id())
                                && bin.isIdle())
                    .limit(wanted)
                    .toList());
        idle.addAll(buy(group, wanted - idle.size(), spareReason(group)));
        idle.forEach(draft.fleet::setAside);
        spares.addAll(idle);
      }
    }
    return spares;
  }

  static Reason spareReason(GroupView group) {
    return Reason.of(
        Reason.Code.WARM_SPARE,
        "Group "
            + group.id()
            + " keeps "
            + Wording.count(group.options().spareNodes(), "empty node")
            + " ready, as its spare-nodes says.");
  }

  /** Adds all growth to the plan, and returns the part of it that only removals need. */
  ReplacementGrowth recordGrowth() {
    Map<String, Action.Grow> growth = new HashMap<>();
    for (GroupView group : draft.snapshot.groups().values()) {
      Reason reason = reasons.get(group.id());
      if (reason != null && !batching) {
        Action.Grow grow =
            new Action.Grow(
                group.id(),
                draft.growthLimits.bought(group),
                forGangs.contains(group.id()),
                reason);
        growth.put(group.id(), grow);
        draft.plan.add(grow);
      }
    }
    ImmutableListMultimap.Builder<Action.Grow, ImmutableSet<String>> ties =
        ImmutableListMultimap.builder();
    replaced
        .asMap()
        .forEach(
            (bin, names) ->
                ties.put(requireNonNull(growth.get(bin.group().id())), ImmutableSet.copyOf(names)));
    return new ReplacementGrowth(ties.build());
  }

  private List<Bin> buy(GroupView group, int wanted, Reason reason) {
    List<Bin> bought = new ArrayList<>();
    while (bought.size() < wanted && draft.growthLimits.remaining(group) > 0) {
      bought.add(draft.buy(group));
      justify(group.id(), reason);
    }
    forOtherDemand.addAll(bought);
    return bought;
  }

  private void recordReason(String groupId, List<Pod> pods) {
    Optional<Gang> gang =
        pods.stream()
            .filter(gangMembers::contains)
            .flatMap(pod -> pod.gang().stream())
            .filter(Gang::hasSeveralPods)
            .findFirst();
    if (gang.isPresent()) {
      forGangs.add(groupId);
      reasons.put(
          groupId,
          Reason.of(
              Reason.Code.PENDING_PODS,
              "For "
                  + Wording.count(pods.size(), "pending pod")
                  + ", so that gang "
                  + gang.get()
                  + " can start."));
    } else {
      reasons.put(groupId, Wording.boughtFor(pods));
    }
  }

  /** Present while every pod that needs a new node is younger than the delay. */
  private Optional<Reason> batchWait(Collection<List<Pod>> pods, Duration delay) {
    Optional<Instant> oldest =
        pods.stream().flatMap(List::stream).map(Pod::createdAt).min(Comparator.naturalOrder());
    if (oldest.isEmpty()) {
      return Optional.empty();
    }
    // The timer bounds the wait when the cluster's clock runs ahead of ours.
    Instant due = Comparators.min(oldest.get(), draft.context.since(BATCH_TIMER)).plus(delay);
    if (!due.isAfter(draft.context.now())) {
      return Optional.empty();
    }
    draft.plan.timer(BATCH_TIMER).revisitAt(due);
    return Optional.of(
        Reason.of(
            Reason.Code.BATCHING, "Nodes are chosen at " + due + ", in case more pods follow."));
  }
}
