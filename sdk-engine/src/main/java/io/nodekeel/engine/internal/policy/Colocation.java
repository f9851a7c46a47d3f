package io.nodekeel.engine.internal.policy;

import com.google.common.base.Suppliers;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Fleet;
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
  /** What comes of giving the pod a node of this offer. */
  private record Option(Offer offer, int followersPlaced, Bill bill) {}

  private static final Comparator<Option> BEST_FIRST =
      Comparator.comparingInt(Option::followersPlaced)
          .reversed()
          .thenComparing(Option::bill, Bill.PREFERRED);

  private final Draft draft;
  private final Placer placer;
  private final Supplier<AffinityFollowers> followers;

  Colocation(Draft draft, Placer placer) {
    this.draft = draft;
    this.placer = placer;
    followers =
        Suppliers.memoize(() -> new AffinityFollowers(draft.snapshot.cluster().pendingPods()));
  }

  /** Places those of the pods that others follow, each with its followers among them. */
  void place(List<Pod> pods, Scope scope) {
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
      for (List<Fleet.Placed> all = draft.fleet.placements(); noted < all.size(); noted++) {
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
        placer.placeUnderRules(waiting.stream().filter(own::contains).toList(), scope);
      }
    }
  }

  /** No room is bought for a pod of another turn that its queue or gang may hold back. */
  private static boolean startsAlone(Pod pod) {
    return pod.queue().isEmpty() && pod.gang().isEmpty() && pod.hindrance().isEmpty();
  }

  /** False if no node would do any follower good. */
  private boolean placeLeader(Pod leader, List<Pod> waiting, Scope scope) {
    // The scheduler puts it on any node with room, whatever that means for the others.
    if (draft.fleet.placeTightest(leader, scope::covers)) {
      return true;
    }
    Optional<Option> best =
        placer.offersIn(scope, List.of(leader)).stream()
            .filter(
                offer ->
                    offer.empty().accepts(leader.shape())
                        && draft.growthLimits.remaining(offer.group()) > 0)
            .filter(
                offer ->
                    !offer.gpuPodsOnly()
                        || Stream.concat(Stream.of(leader), waiting.stream())
                            .anyMatch(pod -> pod.shape().gpus().devices() > 0))
            .flatMap(offer -> tryOn(offer, leader, waiting, scope).stream())
            .min(BEST_FIRST);
    return best.isPresent() && draft.fleet.place(leader, draft.buy(best.get().offer()));
  }

  private Optional<Option> tryOn(Offer offer, Pod leader, List<Pod> waiting, Scope scope) {
    List<Pod> left = new ArrayList<>();
    return draft
        .quote(
            () -> {
              if (!draft.fleet.place(leader, draft.buy(offer))) {
                return false;
              }
              left.addAll(placer.placeUnderRules(waiting, scope));
              return left.size() < waiting.size();
            })
        .map(bill -> new Option(offer, waiting.size() - left.size(), bill));
  }
}
