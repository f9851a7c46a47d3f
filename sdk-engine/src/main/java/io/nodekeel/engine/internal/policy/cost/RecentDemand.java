package io.nodekeel.engine.internal.policy.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.EvictionSuccessors;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A sample of the pods that arrived lately, as the best guess at those that come next.
 *
 * @param pods the oldest first
 * @param seenUntil when the newest pod that has been considered was created
 */
public record RecentDemand(ImmutableList<Pod> pods, Instant seenUntil) {
  public static final RecentDemand NONE = new RecentDemand(ImmutableList.of(), Instant.MIN);

  private static final int MOST = 32;

  /** A smaller sample is no basis for a forecast. */
  private static final int FEWEST = 4;

  static final Duration HORIZON = Duration.ofHours(6);

  /** With the pods, pending or running, that are newer than any seen so far. */
  RecentDemand updated(ClusterSnapshot snapshot, Instant now) {
    Instant horizon = now.minus(HORIZON);
    Instant seen = Comparators.max(seenUntil, horizon);
    List<Pod> arrivals = new ArrayList<>();
    Consumer<Pod> add =
        pod -> {
          if (pod.createdAt().isAfter(seen)
              && !pod.createdAt().isAfter(now)
              && pod.mobility() != Pod.Mobility.NODE_BOUND
              && pod.hindrance().isEmpty()) {
            arrivals.add(pod);
          }
        };
    snapshot.cluster().pendingPods().forEach(add);
    for (NodeView view : snapshot.nodes()) {
      if (NodeSummary.of(view).newestPod().isAfter(seen)) {
        view.node().pods().forEach(add);
      }
    }
    // The successors of pods that we evicted are no new demand.
    Set<String> successors = EvictionSuccessors.of(snapshot).podIds();
    List<Pod> latest = new ArrayList<>(pods);
    arrivals.stream().filter(pod -> !successors.contains(pod.id())).forEach(latest::add);
    // No room is kept for the like of a pod that the scheduler has turned out to refuse.
    Set<String> hindered =
        snapshot.cluster().pendingPods().stream()
            .filter(pod -> pod.hindrance().isPresent())
            .map(Pod::id)
            .collect(toImmutableSet());
    if (!latest.removeIf(pod -> pod.createdAt().isBefore(horizon) || hindered.contains(pod.id()))
        && arrivals.isEmpty()) {
      return this;
    }
    latest.sort(Comparator.comparing(Pod::createdAt));
    return new RecentDemand(
        ImmutableList.copyOf(latest.subList(Math.max(0, latest.size() - MOST), latest.size())),
        arrivals.stream().map(Pod::createdAt).reduce(seenUntil, Comparators::max));
  }

  /** Empty if there are too few to go by. */
  public List<Pod> sample() {
    return pods.size() < FEWEST ? List.of() : pods;
  }

  /** When the sample next changes by itself. */
  public Optional<Instant> expiry() {
    return sample().isEmpty()
        ? Optional.empty()
        : Optional.of(pods.get(pods.size() - FEWEST).createdAt().plus(HORIZON).plusSeconds(1));
  }
}
