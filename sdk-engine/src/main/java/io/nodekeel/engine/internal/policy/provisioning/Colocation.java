package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.base.Suppliers;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Buys the node for a pod with a view to the pending pods that must be near it. */
final class Colocation {
  /** The result of giving the pod a node of this offer. */
  private record Option(Offer offer, int followersPlaced, Bill bill) {}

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
    if (plan.fleet().placeTightest(leader, scope::covers)) {
      return true;
    }
    Optional<Option> best =
        provisioner.offersIn(scope, List.of(leader)).stream()
            .filter(
                offer ->
                    offer.empty().accepts(leader.shape())
                        && plan.purchases().limits().remaining(offer.group()) > 0)
            .filter(
                offer ->
                    !offer.gpuPodsOnly()
                        || Stream.concat(Stream.of(leader), waiting.stream())
                            .anyMatch(pod -> pod.shape().gpus().devices() > 0))
            .flatMap(offer -> tryOn(offer, leader, waiting, scope).stream())
            .min(BEST_FIRST);
    return best.isPresent() && plan.fleet().place(leader, plan.purchases().buy(best.get().offer()));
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
