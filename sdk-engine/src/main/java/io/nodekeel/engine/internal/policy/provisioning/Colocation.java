package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Buys the node for a pod with a view to the pending pods that must be near it. */
final class Colocation {
  /** The result of giving the pod a node of this offer. */
  private record Option(Offer offer, int followersPlaced, Bill bill) {}

  /** With more offers than this, not every size of node is tried. */
  private static final int MOST_OFFERS = 32;

  /** By how much a node must then be dearer than one that served all followers in its domain. */
  private static final double SIZE_STEP = 1.5;

  private static final Comparator<Option> BEST_FIRST =
      Comparator.comparingInt(Option::followersPlaced)
          .reversed()
          .thenComparing(Option::bill, Bill.PREFERRED);

  private final PlanState plan;
  private final Provisioner provisioner;
  private final Supplier<AffinityFollowers> followers;

  Colocation(PlanState plan, Provisioner provisioner) {
    this.plan = plan;
    this.provisioner = provisioner;
    followers =
        Suppliers.memoize(() -> new AffinityFollowers(plan.snapshot().cluster().pendingPods()));
  }

  /** Places those of the pods that others follow, each with its followers among them. */
  void place(List<Pod> pods, NodeScope scope) {
    if (followers.get().isEmpty()) {
      return;
    }
    Set<Pod> own = Set.copyOf(pods);
    Set<Pod> placed = new HashSet<>();
    Set<PodShape> hopeless = new HashSet<>();
    int noted = 0;
    for (Pod leader : pods) {
      if (leader.shape().tags().isEmpty() || hopeless.contains(leader.shape())) {
        continue;
      }
      for (List<Fleet.Placed> all = plan.fleet().placements(); noted < all.size(); noted++) {
        placed.add(all.get(noted).pod());
      }
      if (placed.contains(leader)) {
        continue;
      }
      List<Pod> waiting =
          followers
              .get()
              .of(leader, pod -> !placed.contains(pod) && (own.contains(pod) || startsAlone(pod)));
      if (waiting.isEmpty() || !placeLeader(leader, waiting, scope)) {
        hopeless.add(leader.shape());
      } else {
        provisioner.placeUnderRules(waiting.stream().filter(own::contains).toList(), scope);
      }
    }
  }

  /**
   * Room is bought for a follower that is planned later only if no queue or gang could hold it
   * back.
   */
  private static boolean startsAlone(Pod pod) {
    return pod.queue().isEmpty() && pod.gang().isEmpty() && pod.hindrance().isEmpty();
  }

  /** Returns false if no new node would have room for any follower. */
  private boolean placeLeader(Pod leader, List<Pod> waiting, NodeScope scope) {
    // The scheduler puts it on any node with room, whatever that means for the others.
    if (plan.fleet().placeTightest(leader, provisioner.usableBy(leader, scope))) {
      return true;
    }
    // Its node is that of its followers too, so Spot is a last resort if it is for any of them.
    SpotRules spot = plan.costs().spot();
    if (spot.accessOf(leader) == SpotRules.Access.NONE) {
      return buyFor(leader, waiting, scope.offSpot(), scope);
    }
    boolean shunsSpot =
        Stream.concat(Stream.of(leader), waiting.stream())
            .anyMatch(pod -> spot.accessOf(pod) != SpotRules.Access.ALLOWED);
    return (shunsSpot && buyFor(leader, waiting, scope.offSpot(), scope))
        || buyFor(leader, waiting, scope, scope);
  }

  private boolean buyFor(Pod leader, List<Pod> waiting, NodeScope ofLeader, NodeScope scope) {
    List<Option> options = optionsFor(leader, waiting, ofLeader, scope);
    if (options.isEmpty()) {
      return false;
    }
    Option best = Collections.min(options, BEST_FIRST);
    TieBreaker.Choice<Option> choice =
        provisioner
            .ties()
            .betweenBills(
                best,
                options.stream()
                    .filter(option -> option.followersPlaced() == best.followersPlaced())
                    .toList(),
                Option::bill,
                Stream.concat(Stream.of(leader), waiting.stream()).toList());
    Bin bin = plan.purchases().buy(choice.option().offer());
    choice.why().ifPresent(why -> plan.purchases().note(bin, why));
    return plan.fleet().place(leader, bin);
  }

  private List<Option> optionsFor(
      Pod leader, List<Pod> waiting, NodeScope ofLeader, NodeScope scope) {
    List<Option> options = new ArrayList<>();
    Bill complete = null;
    List<Offer> offers = provisioner.offersIn(ofLeader, List.of(leader));
    List<String> keys =
        waiting.stream()
            .flatMap(pod -> pod.shape().neighborRules().stream())
            .map(NeighborRule::topologyKey)
            .distinct()
            .toList();
    Map<List<?>, Double> nextCost = new HashMap<>();
    for (Offer offer : offers) {
      List<?> domain =
          List.of(offer.tier(), keys.stream().map(offer.empty().shape().labels()::get).toList());
      if (offers.size() > MOST_OFFERS && offer.cost() < nextCost.getOrDefault(domain, 0.0)) {
        continue;
      }
      // A node that alone costs more than a whole solution cannot be part of a better one.
      boolean tooDear =
          complete != null
              && offer.tier() >= complete.worstTier()
              && offer.cost() > complete.cost()
              && !Bill.areAboutEqual(offer.cost(), complete.cost());
      Option option =
          !tooDear && mayBeBought(offer, leader, waiting)
              ? tryOn(offer, leader, waiting, scope).orElse(null)
              : null;
      if (option != null) {
        options.add(option);
        if (option.followersPlaced() == waiting.size()) {
          nextCost.put(domain, offer.cost() * SIZE_STEP);
          complete =
              complete == null
                  ? option.bill()
                  : Comparators.min(complete, option.bill(), Bill.PREFERRED);
        }
      }
    }
    return options;
  }

  private boolean mayBeBought(Offer offer, Pod leader, List<Pod> waiting) {
    return offer.empty().accepts(leader.shape())
        && plan.purchases().limits().remaining(offer.group()) > 0
        && Stream.concat(Stream.of(leader), waiting.stream())
            .map(Pod::shape)
            .anyMatch(offer::mayBeBoughtFor);
  }

  private Optional<Option> tryOn(Offer offer, Pod leader, List<Pod> waiting, NodeScope scope) {
    List<Pod> left = new ArrayList<>();
    return plan.purchases()
        .quote(
            () -> {
              if (!plan.fleet().place(leader, plan.purchases().buy(offer))) {
                return false;
              }
              left.addAll(provisioner.placeUnderRules(waiting, scope));
              return left.size() < waiting.size();
            })
        .map(bill -> new Option(offer, waiting.size() - left.size(), bill));
  }
}
