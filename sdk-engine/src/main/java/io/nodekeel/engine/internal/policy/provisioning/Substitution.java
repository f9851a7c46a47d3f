package io.nodekeel.engine.internal.policy.provisioning;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Offer;
import io.nodekeel.engine.internal.purchase.Packing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Buys a packing node by node, each time with the choice of other nodes that hold the same pods for
 * about the same cost. The search that made the packing thus needs to know nothing of preferences.
 */
final class Substitution {
  /**
   * Nodes of one offer that can stand in for some of a lot's.
   *
   * @param nodes the classes of the pods on each
   */
  private record Substitute(Offer offer, int replaces, List<List<Integer>> nodes) {}

  private final PlanState plan;
  private final TieBreaker ties;
  private final List<Offer> offers;
  private final Demand demand;
  private final List<Packing.Lot> lots;

  /** What is left after the whole packing, so that no choice takes what a later lot needs. */
  private final GrowthLimits spare;

  /** By class, the pods that get a node, with those of equal preferences side by side. */
  private final List<List<Pod>> served = new ArrayList<>();

  /** By class, how many of them have been placed. */
  private final int[] placed;

  Substitution(
      PlanState plan,
      TieBreaker ties,
      OfferSource.Supply supply,
      Demand demand,
      List<Packing.Lot> lots) {
    this.plan = plan;
    this.ties = ties;
    this.demand = demand;
    this.lots = lots;
    offers = supply.offers();
    spare = supply.limits().copy();
    placed = new int[demand.classes()];
    int[] counts = new int[demand.classes()];
    for (Packing.Lot lot : lots) {
      spare.spend(lot.offer().group(), lot.nodes());
      lot.podClasses().forEach(podClass -> counts[podClass] += lot.nodes());
    }
    for (int podClass = 0; podClass < counts.length; podClass++) {
      served.add(
          Multimaps.index(demand.pods(podClass).subList(0, counts[podClass]), Pod::preferences)
              .values()
              .asList());
    }
  }

  void buy() {
    for (Packing.Lot lot : lots) {
      List<Substitute> substitutes = substitutesFor(lot);
      for (int left = lot.nodes(); left > 0; ) {
        int most = left;
        TieBreaker.Choice<Substitute> choice =
            ties.betweenNodes(
                substitutes.stream()
                    .filter(each -> each.replaces() <= most && isWithinLimits(each, lot))
                    .toList(),
                this::nodesOf);
        buy(choice, lot);
        left -= choice.option().replaces();
      }
    }
  }

  private void buy(TieBreaker.Choice<Substitute> choice, Packing.Lot lot) {
    Substitute chosen = choice.option();
    for (PlannedNode node : nodesOf(chosen)) {
      Bin bin = plan.purchases().buy(node.offer());
      choice.why().ifPresent(why -> plan.purchases().note(bin, why));
      node.pods()
          .forEach(pod -> checkState(plan.fleet().place(pod, bin), "a packed pod does not fit"));
    }
    chosen.nodes().forEach(node -> node.forEach(podClass -> placed[podClass]++));
    spare.spend(lot.offer().group(), -chosen.replaces());
    spare.spend(chosen.offer().group(), chosen.nodes().size());
  }

  private List<PlannedNode> nodesOf(Substitute substitute) {
    Multiset<Integer> taken = HashMultiset.create();
    List<PlannedNode> nodes = new ArrayList<>();
    for (List<Integer> podClasses : substitute.nodes()) {
      List<Pod> pods = new ArrayList<>();
      podClasses.forEach(
          podClass ->
              pods.add(served.get(podClass).get(placed[podClass] + taken.add(podClass, 1))));
      nodes.add(new PlannedNode(substitute.offer(), pods));
    }
    return nodes;
  }

  private boolean isWithinLimits(Substitute substitute, Packing.Lot lot) {
    if (isOwn(substitute.offer(), lot)) {
      return true;
    }
    spare.spend(lot.offer().group(), -substitute.replaces());
    int remaining = spare.remaining(substitute.offer().group());
    spare.spend(lot.offer().group(), substitute.replaces());
    return remaining >= substitute.nodes().size();
  }

  /** The lot's own node comes first. */
  private List<Substitute> substitutesFor(Packing.Lot lot) {
    List<Substitute> found = new ArrayList<>();
    found.add(new Substitute(lot.offer(), 1, List.of(lot.podClasses().asList())));
    for (Offer offer : offers) {
      long replaces = Math.max(1, Math.round(offer.cost() / lot.offer().cost()));
      if (offer.tier() == lot.offer().tier() && !isOwn(offer, lot) && replaces <= lot.nodes()) {
        repack(lot, (int) replaces, offer).ifPresent(found::add);
      }
    }
    return found;
  }

  private static boolean isOwn(Offer offer, Packing.Lot lot) {
    return offer.group().id().equals(lot.offer().group().id());
  }

  /**
   * Puts the pods of so many of the lot's nodes on nodes of the offer, each on the first with room.
   */
  private Optional<Substitute> repack(Packing.Lot lot, int replaces, Offer offer) {
    List<Room> rooms = new ArrayList<>();
    List<List<Integer>> nodes = new ArrayList<>();
    for (int podClass :
        Iterables.concat(Collections.nCopies(replaces, lot.podClasses().asList()))) {
      PodShape shape = demand.shape(podClass);
      int node = Iterables.indexOf(rooms, room -> room.accepts(shape));
      if (node < 0) {
        if (!offer.empty().accepts(shape) || !offer.mayBeBoughtFor(shape)) {
          return Optional.empty();
        }
        node = rooms.size();
        rooms.add(offer.empty());
        nodes.add(new ArrayList<>());
      }
      rooms.set(node, rooms.get(node).take(shape));
      nodes.get(node).add(podClass);
    }
    return Bill.areAboutEqual(nodes.size() * offer.cost(), replaces * lot.offer().cost())
        ? Optional.of(new Substitute(offer, replaces, nodes))
        : Optional.empty();
  }
}
