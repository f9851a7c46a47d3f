package io.nodekeel.kubernetes.internal.report;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.PassResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Measures how long pods wait for the nodes that are bought for them. Not thread-safe. */
final class PodWaits {
  /** A StatefulSet gives a new pod the name of the old one. */
  private record PodKey(String id, Instant createdAt) {
    static PodKey of(Pod pod) {
      return new PodKey(pod.id(), pod.createdAt());
    }
  }

  /** The pods for which a node has been on its way, and since when they wait. */
  private Map<PodKey, Instant> awaitingNodes = Map.of();

  /** When the oldest pod that waits for each reason became unschedulable. */
  static Map<Reason.Code, Instant> oldestByReason(PassResult pass) {
    Map<Reason.Code, Instant> oldest = new EnumMap<>(Reason.Code.class);
    for (Pod pod : pass.snapshot().cluster().pendingPods()) {
      oldest.merge(codeOf(pod, pass), waitingSince(pod), Comparators::min);
    }
    return oldest;
  }

  /** Returns the waits that have ended with a node. A pod that was deleted first has none. */
  List<Duration> update(PassResult pass, Instant now) {
    if (pass.skipped().isPresent()) {
      return List.of();
    }
    Map<PodKey, Instant> unaccounted = new HashMap<>(awaitingNodes);
    Map<PodKey, Instant> stillAwaiting = new HashMap<>();
    List<Duration> ended = new ArrayList<>();
    for (Pod pod : pass.snapshot().cluster().pendingPods()) {
      Reason.Code code = codeOf(pod, pass);
      Instant since = unaccounted.remove(PodKey.of(pod));
      if (since != null && code == Reason.Code.FITS_EXISTING_NODE) {
        ended.add(Duration.between(since, now));
      } else if (since != null || code == Reason.Code.NODE_ON_ITS_WAY) {
        stillAwaiting.put(PodKey.of(pod), since != null ? since : waitingSince(pod));
      }
    }
    // The scheduler usually binds a pod before a pass has seen that its node is ready.
    if (!unaccounted.isEmpty()) {
      pass.snapshot().cluster().nodes().stream()
          .flatMap(node -> node.pods().stream())
          .map(pod -> unaccounted.get(PodKey.of(pod)))
          .filter(Objects::nonNull)
          .forEach(since -> ended.add(Duration.between(since, now)));
    }
    awaitingNodes = stillAwaiting;
    return ended;
  }

  private static Reason.Code codeOf(Pod pod, PassResult pass) {
    Reason reason = pass.plan().waitingPods().get(pod.id());
    return reason == null ? Reason.Code.OTHER : reason.code();
  }

  /** Time behind a scheduling gate is not the autoscaler's. */
  private static Instant waitingSince(Pod pod) {
    return pod.unschedulableSince().orElse(pod.createdAt());
  }
}
