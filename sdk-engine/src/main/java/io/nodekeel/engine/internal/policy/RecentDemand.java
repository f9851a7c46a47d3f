package io.nodekeel.engine.internal.policy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.Measures;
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
 */
record RecentDemand(ImmutableList<Pod> pods) {
  static final RecentDemand NONE = new RecentDemand(ImmutableList.of());

  private static final int MOST = 32;

  /** Fewer say nothing about the future. */
  private static final int FEWEST = 4;

  private static final Duration HORIZON = Duration.ofHours(6);

  /** With the pods, pending or running, that are newer than any seen so far. */
  RecentDemand updated(ClusterSnapshot snapshot, Instant now) {
    Instant horizon = now.minus(HORIZON);
    Instant seen = pods.isEmpty() ? horizon : pods.get(pods.size() - 1).createdAt();
    List<Pod> latest = new ArrayList<>(pods);
    Consumer<Pod> add =
        pod -> {
          if (pod.createdAt().isAfter(seen)
              && !pod.createdAt().isAfter(now)
              && pod.mobility() != Pod.Mobility.NODE_BOUND
              && pod.hindrance().isEmpty()) {
            latest.add(pod);
          }
        };
    snapshot.cluster().pendingPods().forEach(add);
    for (NodeView view : snapshot.nodes()) {
      if (Measures.of(view).newestPod().isAfter(seen)) {
        view.node().pods().forEach(add);
      }
    }
    // No room is kept for the like of a pod that the scheduler has turned out to refuse.
    Set<String> hindered =
        snapshot.cluster().pendingPods().stream()
            .filter(pod -> pod.hindrance().isPresent())
            .map(Pod::id)
            .collect(toImmutableSet());
    if (!latest.removeIf(pod -> pod.createdAt().isBefore(horizon) || hindered.contains(pod.id()))
        && latest.size() == pods.size()) {
      return this;
    }
    latest.sort(Comparator.comparing(Pod::createdAt));
    return new RecentDemand(
        ImmutableList.copyOf(latest.subList(Math.max(0, latest.size() - MOST), latest.size())));
  }

  /** Empty if there are too few to go by. */
  List<Pod> sample() {
    return pods.size() < FEWEST ? List.of() : pods;
  }

  /** When the sample next changes by itself. */
  Optional<Instant> expiry() {
    return sample().isEmpty()
        ? Optional.empty()
        : Optional.of(pods.get(pods.size() - FEWEST).createdAt().plus(HORIZON).plusSeconds(1));
  }
}
