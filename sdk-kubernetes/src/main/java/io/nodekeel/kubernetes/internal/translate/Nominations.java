package io.nodekeel.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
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
final class Nominations {
  /** A new node would be there sooner than the room of a victim that takes longer. */
  private static final Duration LONGEST_VICTIM = Duration.ofMinutes(10);

  /** With no victim left, the scheduler needs no more than its back-off and the binding. */
  private static final Duration LONGEST_WITHOUT_VICTIM = Duration.ofMinutes(3);

  private static final Comparator<Nominee> SCHEDULING_ORDER =
      Comparator.<Nominee>comparingInt(nominee -> nominee.pod.priority())
          .reversed()
          .thenComparing(nominee -> nominee.pod.createdAt())
          .thenComparing(nominee -> nominee.pod.id());

  static final Nominations NONE = new Nominations();

  /** A nominated pod, and how it would be on the node. */
  record Nominee(PodFacts facts, Pod pod) {
    /** A successor of the same name starts afresh. */
    private String key() {
      return facts.id() + " " + facts.uid();
    }
  }

  private final Set<String> credible = new HashSet<>();
  private final Map<String, Instant> withoutVictimSince = new HashMap<>();
  private Instant validUntil = Instant.MAX;

  private Nominations() {}

  /**
   * Judges the node's nominations anew, and leaves this judgement as it is.
   *
   * @param occupants the node's other pods
   */
  Nominations next(
      NodeShape node,
      Collection<Translated> occupants,
      List<Nominee> nominees,
      Audience audience,
      Instant now) {
    Nominations next = new Nominations();
    Room roomNow = new Room(node);
    Room roomSoon = new Room(node);
    List<Pod> ending = new ArrayList<>();
    boolean someStuck = false;
    for (Translated occupant : occupants) {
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
            withoutVictimSince.getOrDefault(nominee.key(), start(nominee.facts, audience, now));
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

  boolean isCredible(String podId) {
    return credible.contains(podId);
  }

  /** Whether the passing of time may have changed the judgement. */
  boolean isOutdated(Instant now) {
    return !now.isBefore(validUntil);
  }

  private boolean endsInTime(Instant due, Instant now) {
    return hasCome(due.minus(LONGEST_VICTIM), now) && !hasCome(due.plus(Standing.PATIENCE), now);
  }

  /** The judgement is valid only until a time that has yet to come. */
  private boolean hasCome(Instant time, Instant now) {
    if (now.isBefore(time)) {
      validUntil = Comparators.min(validUntil, time);
      return false;
    }
    return true;
  }

  /** A report has no earlier look by which to tell when the last victim ended. */
  private static Instant start(PodFacts pod, Audience audience, Instant now) {
    return audience == Audience.REPORT
        ? requireNonNullElse(pod.verdict().since(), pod.createdAt())
        : now;
  }
}
