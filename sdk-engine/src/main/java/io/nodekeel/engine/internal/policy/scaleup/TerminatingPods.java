package io.nodekeel.engine.internal.policy.scaleup;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Lets waiting work count on the room of pods that are shutting down, which is free long before a
 * new node is ready. No running pod is moved onto that room.
 */
public final class TerminatingPods {
  /** A node whose pods take longer than this to end is not waited for. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  private final PlanState plan;
  private final Map<Bin, Set<Pod>> ending = new LinkedHashMap<>();

  public TerminatingPods(PlanState plan) {
    this.plan = plan;
  }

  public void countRoomAsFree() {
    ClusterState cluster = plan.snapshot().cluster();
    if (cluster.pendingPods().isEmpty() && cluster.capacityRequests().isEmpty()) {
      return;
    }
    for (Bin bin : plan.fleet().irregular()) {
      if (bin.isOpen()
          && NodeSummary.of(bin.view()).terminating()
          && !plan.hasLasted("terminating/" + bin.name(), LONGEST_WAIT)) {
        ending.put(
            bin,
            bin.view().node().pods().stream()
                .filter(
                    pod -> pod.mobility() == Pod.Mobility.TERMINATING && pod.hindrance().isEmpty())
                .collect(toImmutableSet()));
      }
    }
    plan.fleet().setGone(ending);
  }

  public void stopCounting() {
    ending.keySet().stream().filter(Bin::isClaimed).forEach(plan.fleet()::setAside);
    plan.fleet()
        .setGone(
            Maps.toMap(Sets.filter(ending.keySet(), bin -> !bin.isClaimed()), bin -> Set.of()));
  }
}
