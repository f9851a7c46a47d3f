package io.nodekeel.cli.record;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows each pod until it ends, and hands over the pods that started together once all have. It
 * holds no more than the pods that exist and the rest of their gangs. Not thread-safe.
 */
final class PodLives {
  /** After a gap, a gang's pods and its PodGroup are heard of one by one. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(5);

  /** Pods of one PodGroup that started together, or a pod on its own. */
  private static final class Cohort {
    final List<Life> members = new ArrayList<>();
    @Nullable Instant dueAt;
  }

  private record Waiting(String id, boolean gated, Instant submit) {}

  private final Instant start;
  private final FactReader reader;
  private final Simplifier simplifier;
  private final Caveats caveats;

  /** These three are by UID, since a successor may have a pod's name. */
  private final Map<String, Waiting> waiting = new HashMap<>();

  private final Map<String, Life> running = new HashMap<>();
  private final Set<String> finished = new HashSet<>();

  /** By PodGroup, or by UID for a pod without one. */
  private final ListMultimap<String, Cohort> cohorts =
      MultimapBuilder.linkedHashKeys().arrayListValues(1).build();

  PodLives(Instant start, FactReader reader, Simplifier simplifier, Caveats caveats) {
    this.start = start;
    this.reader = reader;
    this.simplifier = simplifier;
    this.caveats = caveats;
  }

  static String podGroupOf(PodFacts pod) {
    return pod.kai() == null ? "" : pod.kai().group();
  }

  void update(Pod pod, Instant now) {
    String uid = pod.getMetadata().getUid();
    PodFacts facts = finished.contains(uid) ? null : reader.read(Kind.POD, asRunning(pod)).facts();
    if (facts == null || facts.tenure().nodeBound()) {
      return;
    }
    boolean over = PodTimes.hasFinished(pod);
    boolean known = waiting.containsKey(uid) || running.containsKey(uid);
    if (over
        && !known
        && facts.createdAt().isBefore(start)
        && PodTimes.endedAt(pod).filter(start::isBefore).isEmpty()) {
      finished.add(uid);
      return;
    }
    Life life = running.get(uid);
    if (life != null) {
      if (!over && facts.stage() == PodFacts.Stage.BOUND && !facts.equals(life.facts)) {
        life.facts = facts;
        simplifyAgain(life);
      }
    } else if (facts.stage() == PodFacts.Stage.BOUND) {
      begin(pod, facts, now);
    } else {
      waiting.put(
          uid,
          new Waiting(facts.id(), facts.stage() == PodFacts.Stage.GATED, submitOf(facts, now)));
    }
    if (over) {
      end(uid, PodTimes.endedAt(pod), now);
      finished.add(uid);
    }
  }

  /** {@code pod} is its last state. */
  void delete(Pod pod, Instant now) {
    update(pod, now);
    end(pod.getMetadata().getUid(), PodTimes.endedAt(pod), now);
    finished.remove(pod.getMetadata().getUid());
  }

  /** For a pod that a new listing lacks. */
  void miss(String uid, Instant now) {
    Optional.ofNullable(running.get(uid))
        .ifPresent(life -> caveats.add(Caveats.Kind.END_MISSED, life.facts.id()));
    end(uid, Optional.empty(), now);
    finished.remove(uid);
  }

  /** Forgets and returns the cohorts that have been over for a moment. */
  List<List<Life>> takeEnded(Instant now) {
    return take(
        cohort -> {
          boolean over = cohort.members.stream().allMatch(life -> life.end != null);
          cohort.dueAt = over ? requireNonNullElse(cohort.dueAt, now.plus(SETTLING_TIME)) : null;
          return cohort.dueAt != null && !now.isBefore(cohort.dueAt);
        });
  }

  /** Ends every life now, and returns all cohorts. */
  List<List<Life>> takeAll(Instant now) {
    running.values().forEach(life -> caveats.add(Caveats.Kind.RAN_AFTER, life.facts.id()));
    List.copyOf(Sets.union(running.keySet(), waiting.keySet()))
        .forEach(uid -> end(uid, Optional.empty(), now));
    return take(cohort -> true);
  }

  /** All that is remembered, in pods. */
  int size() {
    return waiting.size()
        + finished.size()
        + cohorts.values().stream().mapToInt(cohort -> cohort.members.size()).sum();
  }

  private List<List<Life>> take(Predicate<Cohort> due) {
    List<List<Life>> taken = new ArrayList<>();
    for (Iterator<Cohort> each = cohorts.values().iterator(); each.hasNext(); ) {
      Cohort cohort = each.next();
      cohort.members.stream()
          .filter(life -> life.likeness.unknowns() > 0)
          .forEach(this::simplifyAgain);
      if (due.test(cohort)) {
        taken.add(cohort.members);
        each.remove();
      }
    }
    return taken;
  }

  private void begin(Pod pod, PodFacts facts, Instant now) {
    Instant submit = submitOf(facts, now);
    boolean seenWaiting = waiting.remove(facts.uid()) != null;
    // A pod that is created with a node has nothing to say when it was bound.
    Instant bound = PodTimes.boundAt(pod).orElse(seenWaiting ? now : facts.createdAt());
    if (bound.isBefore(start)) {
      caveats.add(Caveats.Kind.RAN_BEFORE, facts.id());
    }
    Set<String> models = GpuModels.askedBy(pod.getSpec());
    Instant begun = within(bound, now);
    Life life =
        new Life(
            Comparators.min(submit, begun),
            begun,
            facts,
            models,
            simplifier.simplify(facts, models));
    running.put(facts.uid(), life);

    List<Cohort> candidates =
        cohorts.get(podGroupOf(facts).isEmpty() ? facts.uid() : podGroupOf(facts));
    Cohort cohort =
        candidates.stream()
            .filter(each -> each.members.get(0).startedWith(life))
            .findFirst()
            .orElseGet(Cohort::new);
    if (cohort.members.isEmpty()) {
      candidates.add(cohort);
    }
    cohort.members.add(life);
  }

  /** A gated pod asks for no node until its gates are removed. */
  private Instant submitOf(PodFacts pod, Instant now) {
    Waiting before = waiting.get(pod.uid());
    return before == null ? within(pod.createdAt(), now) : before.gated ? now : before.submit;
  }

  private void end(String uid, Optional<Instant> stated, Instant now) {
    Optional.ofNullable(waiting.remove(uid))
        .ifPresent(pod -> caveats.add(Caveats.Kind.NEVER_RAN, pod.id));
    Life life = running.remove(uid);
    if (life != null) {
      life.end = within(stated.orElse(now), now);
    }
  }

  /** Keeps what is known if the pod's node or PodGroup has gone since. */
  private void simplifyAgain(Life life) {
    Likeness fresh = simplifier.simplify(life.facts, life.models);
    if (fresh.unknowns() <= life.likeness.unknowns()) {
      life.likeness = fresh;
    }
  }

  /** The cluster's clock may differ from ours. */
  private Instant within(Instant time, Instant now) {
    return Comparators.max(start, Comparators.min(time, now));
  }

  /**
   * The autoscaler reads nothing from a pod that has finished, and less from one that is ending.
   */
  private static Pod asRunning(Pod pod) {
    return new PodBuilder(pod)
        .editMetadata()
        .withDeletionTimestamp(null)
        .endMetadata()
        .editOrNewStatus()
        .withPhase("Running")
        .endStatus()
        .build();
  }
}
