package io.nodekeel.engine.internal.policy.scaleup;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.DomainCheck;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gets one placed step of a gang past its scheduler's {@link DomainCheck}s, with a few more nodes
 * if need be.
 */
final class DomainChecks {
  /**
   * A node that only a check needs is given back after {@code unneeded-time}, so a few cost little.
   */
  private static final int MODEST_NODES = 4;

  /** A large gang may have one such node for so many of its own. */
  private static final int OWN_NODES_FOR_EACH = 4;

  /** Some of the nodes that a check counts. */
  private record Domain(NodeSelector nodes, NodeScope scope) {
    Domain around(Bin bin, List<String> levels) {
      return new Domain(nodes, scope.around(bin, levels));
    }

    Domain among(NodeSelector others) {
      return new Domain(nodes.and(others), scope);
    }

    /** A starting node is there as one of its group's upcoming ones. */
    boolean has(Bin bin) {
      return (!bin.exists()
              || (bin.view().phase() != NodeView.Phase.STARTING
                  && bin.view().phase() != NodeView.Phase.REMOVING))
          && scope.covers(bin)
          && nodes.matches(bin.roomNow().shape().labels());
    }

    boolean has(Offer offer) {
      return scope.covers(offer.group()) && nodes.matches(offer.empty().shape().labels());
    }
  }

  private final PlanState plan;
  private final Provisioner provisioner;
  private final Gang gang;
  private final List<Fleet.Placed> step;
  private final ListMultimap<String, Fleet.Placed> byPodSet;
  private final ListMultimap<Bin, Fleet.Placed> byBin;
  private final Set<Bin> padding = new HashSet<>();

  DomainChecks(PlanState plan, Provisioner provisioner, Gang gang, List<Fleet.Placed> step) {
    this.plan = plan;
    this.provisioner = provisioner;
    this.gang = gang;
    this.step = List.copyOf(step);
    byPodSet = Multimaps.index(step, placed -> placed.pod().podSet());
    byBin = Multimaps.index(step, Fleet.Placed::bin);
  }

  /**
   * Why the scheduler would refuse the step all the same, in which case the caller must roll back.
   *
   * @param scope where the gang may run
   */
  Optional<Reason> pass(NodeScope scope) {
    ListMultimap<String, DomainCheck> earlierByPodSet = ArrayListMultimap.create();
    for (DomainCheck check : gang.domainChecks()) {
      List<Fleet.Placed> placed = placedUnder(check);
      if (placed.isEmpty()) {
        continue;
      }
      Bin anchor = placed.get(0).bin();
      Domain seen = new Domain(check.nodes(), NodeScope.ANYWHERE);
      for (DomainCheck outer : earlierByPodSet.get(placed.get(0).pod().podSet())) {
        if (outer.podSets().containsAll(check.podSets())) {
          seen = seen.among(outer.nodes()).around(anchor, required(outer));
        }
      }
      check.podSets().forEach(podSet -> earlierByPodSet.put(podSet, check));
      Optional<Reason> refusal =
          countAsLargest(check, placed, seen.around(anchor, required(check)), scope);
      if (refusal.isEmpty() && placed.stream().anyMatch(each -> asksForAnything(each.pod()))) {
        refusal = spanRequiredLevel(check, anchor, seen);
      }
      if (refusal.isPresent()) {
        return refusal;
      }
    }
    return Optional.empty();
  }

  private List<Fleet.Placed> placedUnder(DomainCheck check) {
    return check.podSets().size() == 1
        ? byPodSet.get(check.podSets().iterator().next())
        : step.stream().filter(each -> check.podSets().contains(each.pod().podSet())).toList();
  }

  private Optional<Reason> countAsLargest(
      DomainCheck check, List<Fleet.Placed> placed, Domain domain, NodeScope scope) {
    List<Pod> pods = Lists.transform(placed, Fleet.Placed::pod);
    LargestPod largest = LargestPod.of(Lists.transform(pods, Pod::shape)).orElse(null);
    if (largest == null) {
      return Optional.empty();
    }
    String why =
        "its scheduler counts each of its "
            + pods.size()
            + " pods as the largest ("
            + largest
            + ")";
    Set<Bin> nearest = new LinkedHashSet<>(Lists.transform(placed, Fleet.Placed::bin));
    Set<Bin> own = byBin.keySet();
    int missing = pods.size();
    // Their own nodes mostly suffice, so the others are listed only when it comes to them.
    Iterable<Bin> others = () -> busyThenIdle().iterator();
    for (Bin bin : Iterables.concat(nearest, Sets.difference(own, nearest), others)) {
      int count = domain.has(bin) ? largest.countIn(roomWithout(check, bin), missing) : 0;
      if (count > 0 && !own.contains(bin)) {
        holdIfIdle(bin, why);
      }
      missing -= count;
      if (missing == 0) {
        return Optional.empty();
      }
    }
    int most = Math.max(MODEST_NODES, own.size() / OWN_NODES_FOR_EACH);
    while (missing > 0 && padding.size() < most) {
      int wanted = missing;
      int nodesLeft = most - padding.size();
      Optional<Offer> best =
          offersIn(scope)
              .filter(offer -> domain.has(offer) && largest.countIn(offer.empty(), wanted) > 0)
              .min(
                  Comparator.comparing(
                          (Offer offer) ->
                              (long) largest.countIn(offer.empty(), wanted) * nodesLeft < wanted)
                      .thenComparingInt(Offer::tier)
                      .thenComparingDouble(
                          offer -> offer.cost() / largest.countIn(offer.empty(), wanted)));
      if (best.isEmpty()) {
        break;
      }
      holdIfIdle(plan.purchases().buy(best.get()), why);
      missing -= largest.countIn(best.get().empty(), wanted);
    }
    return missing == 0
        ? Optional.empty()
        : refusal(
            why
                + ", and room for that takes "
                + (padding.size() < most
                    ? "more nodes than can be had in one domain"
                    : "more than " + most + " nodes that it would not use"),
            "Move the topology constraint to subgroups whose pods are of one size, or drop it.");
  }

  private Optional<Reason> spanRequiredLevel(DomainCheck check, Bin anchor, Domain seen) {
    int depth = check.requiredLevels();
    if (check.hasPreferredLevel() || depth == check.levels().size()) {
      return Optional.empty();
    }
    String level = check.levels().get(depth - 1);
    String below = check.levels().get(depth);
    String why =
        "its scheduler finds no room in a required "
            + level
            + " while "
            + (below.equals(NodeLabels.HOSTNAME)
                ? "it sees only one node"
                : "all nodes that it sees share one " + below);
    Domain narrow = seen.around(anchor, check.levels().subList(0, depth + 1));
    Optional<Bin> other =
        Iterables.tryFind(
                Iterables.concat(Lists.transform(step, Fleet.Placed::bin), busyThenIdle()),
                bin -> seen.has(bin) && !narrow.has(bin))
            .toJavaUtil()
            .or(
                () ->
                    offersIn(NodeScope.of(gang))
                        .filter(offer -> seen.has(offer) && !narrow.has(offer))
                        .min(Comparator.comparingInt(Offer::tier).thenComparingDouble(Offer::cost))
                        .map(offer -> plan.purchases().buy(offer)));
    other.ifPresent(bin -> holdIfIdle(bin, why));
    return other.isPresent()
        ? Optional.empty()
        : refusal(
            why + ", and no other can be had",
            "Name " + level + " as the preferred level too, which avoids that.");
  }

  /** What the node has free before the pods of this check are placed. */
  private Room roomWithout(DomainCheck check, Bin bin) {
    List<Fleet.Placed> onIt = byBin.get(bin);
    Room room = onIt.isEmpty() ? bin.room() : onIt.get(0).before();
    for (Fleet.Placed placed : onIt) {
      if (!check.podSets().contains(placed.pod().podSet())) {
        room = room.take(placed.pod().shape());
      }
    }
    return room;
  }

  /** The nodes that the step does not use. Those that stay anyway come first. */
  private Iterable<Bin> busyThenIdle() {
    Set<Bin> own = byBin.keySet();
    List<Bin> bins = plan.fleet().bins();
    return Iterables.concat(
        Iterables.filter(bins, bin -> !bin.isIdle() && !own.contains(bin)),
        Iterables.filter(bins, Bin::isIdle));
  }

  private Stream<Offer> offersIn(NodeScope scope) {
    return provisioner.offersFor(Lists.transform(step, Fleet.Placed::pod)).stream()
        .filter(
            offer ->
                scope.covers(offer.group())
                    && plan.purchases().limits().remaining(offer.group()) > 0);
  }

  private void holdIfIdle(Bin bin, String why) {
    if (bin.isIdle() && padding.add(bin)) {
      plan.padding().add(gang, bin, why);
    }
  }

  private Optional<Reason> refusal(String why, String remedy) {
    return Optional.of(
        Reason.of(
            Reason.Code.SCHEDULER_REFUSES,
            "Nothing is bought for gang "
                + gang
                + ", though its pods would fit: "
                + why
                + ". "
                + remedy));
  }

  private static List<String> required(DomainCheck check) {
    return check.levels().subList(0, check.requiredLevels());
  }

  private static boolean asksForAnything(Pod pod) {
    return pod.shape().gpus().devices() > 0 || !pod.shape().requests().equals(Resources.NONE);
  }
}
