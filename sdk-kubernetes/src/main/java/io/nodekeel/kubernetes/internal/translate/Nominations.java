package io.nodekeel.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which of the nominations for one node are credible. The scheduler keeps a nomination for as long
 * as a victim is terminating, even one that will never end.
 */
public final class Nominations {
  /** If a preemption victim takes longer than this to end, a new node would be ready sooner. */
  private static final Duration LONGEST_VICTIM = Duration.ofMinutes(10);

  /** With no victim left, the scheduler needs no more than its back-off and the binding. */
  private static final Duration LONGEST_WITHOUT_VICTIM = Duration.ofMinutes(3);

  private static final Comparator<Nominee> SCHEDULING_ORDER =
      Comparator.<Nominee>comparingInt(nominee -> nominee.pod.priority())
          .reversed()
          .thenComparing(nominee -> nominee.pod.createdAt())
          .thenComparing(nominee -> nominee.pod.id());

  public static final Nominations NONE = new Nominations();

  /** A nominated pod, and how it would be on the node. */
  public record Nominee(PodInfo info, Pod pod) {
    /** A successor of the same name starts afresh. */
    private String key() {
      return info.id() + " " + info.uid();
    }
  }

  private final Set<String> credible = new HashSet<>();
  private final Map<String, Instant> withoutVictimSince = new HashMap<>();
  private Instant validUntil = Instant.MAX;

  private Nominations() {}

  /**
   * Evaluates the node's nominations again and returns the result. This object is not changed.
   *
   * @param occupants the node's other pods
   */
  public Nominations next(
      NodeShape node,
      Collection<TranslatedPod> occupants,
      List<Nominee> nominees,
      ViewMode mode,
      Instant now) {
    Nominations next = new Nominations();
    FreeResources roomNow = new FreeResources(node);
    FreeResources roomSoon = new FreeResources(node);
    List<Pod> ending = new ArrayList<>();
    boolean someStuck = false;
    for (TranslatedPod occupant : occupants) {
      roomNow.take(occupant.pod().shape());
      Instant due = occupant.deletedAt();
      if (due != null && next.endsInTime(due, now)) {
        ending.add(occupant.pod());
      } else {
        roomSoon.take(occupant.pod().shape());
        someStuck |= due != null;
      }
    }
    for (Nominee nominee : nominees.stream().sorted(SCHEDULING_ORDER).toList()) {
      Pod pod = nominee.pod;
      if (someStuck && !roomSoon.fits(pod.shape())) {
        continue;
      }
      boolean hasVictim =
          ending.stream().anyMatch(other -> other.priority() < pod.priority())
              || (!ending.isEmpty() && !roomNow.fits(pod.shape()));
      if (!hasVictim) {
        Instant since =
            withoutVictimSince.getOrDefault(nominee.key(), start(nominee.info, mode, now));
        next.withoutVictimSince.put(nominee.key(), since);
        if (next.hasCome(since.plus(LONGEST_WITHOUT_VICTIM), now)) {
          continue;
        }
      }
      next.credible.add(pod.id());
      roomNow.take(pod.shape());
      roomSoon.take(pod.shape());
    }
    return next;
  }

  public boolean isCredible(String podId) {
    return credible.contains(podId);
  }

  /** Whether enough time has passed that the result may have changed. */
  public boolean isOutdated(Instant now) {
    return !now.isBefore(validUntil);
  }

  private boolean endsInTime(Instant due, Instant now) {
    return hasCome(due.minus(LONGEST_VICTIM), now)
        && !hasCome(due.plus(Drainability.TERMINATION_SLACK), now);
  }

  /** Whether the time has been reached. If not, this result expires then at the latest. */
  private boolean hasCome(Instant time, Instant now) {
    if (now.isBefore(time)) {
      validUntil = Comparators.min(validUntil, time);
      return false;
    }
    return true;
  }

  /** A report sees the cluster only once, so it cannot know when the last victim ended. */
  private static Instant start(PodInfo pod, ViewMode mode, Instant now) {
    return mode == ViewMode.REPORT
        ? requireNonNullElse(pod.scheduledCondition().since(), pod.createdAt())
        : now;
  }
}
