package io.nodekeel.cli.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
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
final class PodTracker {
  /** How long to wait for the rest of a gang, whose objects arrive one by one after a watch gap. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(5);

  /** Pods of one PodGroup that started together, or a pod on its own. */
  private static final class PodRunGroup {
    final List<PodRun> members = new ArrayList<>();
    @Nullable Instant dueAt;
  }

  private record PendingPod(String id, boolean gated, Instant submit) {}

  private final Instant start;
  private final ObjectParser parser;
  private final PodSimplifier simplifier;
  private final Caveats caveats;

  /** These three are by UID, since a successor may have a pod's name. */
  private final Map<String, PendingPod> waiting = new HashMap<>();

  private final Map<String, PodRun> running = new HashMap<>();
  private final Set<String> finished = new HashSet<>();

  /** By PodGroup, or by UID for a pod without one. */
  private final ListMultimap<String, PodRunGroup> runGroups =
      MultimapBuilder.linkedHashKeys().arrayListValues(1).build();

  PodTracker(Instant start, ObjectParser parser, PodSimplifier simplifier, Caveats caveats) {
    this.start = start;
    this.parser = parser;
    this.simplifier = simplifier;
    this.caveats = caveats;
  }

  static String podGroupOf(PodInfo pod) {
    return pod.membership() == null ? "" : pod.membership().group();
  }

  void update(Pod pod, Instant now) {
    String uid = pod.getMetadata().getUid();
    PodInfo info = finished.contains(uid) ? null : parser.parse(Kinds.POD, asRunning(pod)).info();
    if (info == null || info.evictionPolicy().nodeBound()) {
      return;
    }
    boolean over = PodTimes.hasFinished(pod);
    boolean known = waiting.containsKey(uid) || running.containsKey(uid);
    if (over
        && !known
        && info.createdAt().isBefore(start)
        && PodTimes.endedAt(pod).filter(start::isBefore).isEmpty()) {
      finished.add(uid);
      return;
    }
    PodRun run = running.get(uid);
    if (run != null) {
      if (!over && info.stage() == PodInfo.Stage.BOUND && !info.equals(run.info)) {
        run.info = info;
        simplifyAgain(run);
      }
    } else if (info.stage() == PodInfo.Stage.BOUND) {
      begin(pod, info, now);
    } else {
      waiting.put(
          uid, new PendingPod(info.id(), info.stage() == PodInfo.Stage.GATED, submitOf(info, now)));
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
        .ifPresent(run -> caveats.add(Caveats.Kind.END_MISSED, run.info.id()));
    end(uid, Optional.empty(), now);
    finished.remove(uid);
  }

  /** Removes and returns the groups whose pods have all been over for the settling time. */
  List<List<PodRun>> takeEnded(Instant now) {
    return take(
        runGroup -> {
          boolean over = runGroup.members.stream().allMatch(run -> run.end != null);
          runGroup.dueAt =
              over ? requireNonNullElse(runGroup.dueAt, now.plus(SETTLING_TIME)) : null;
          return runGroup.dueAt != null && !now.isBefore(runGroup.dueAt);
        });
  }

  /** Ends every run now, and returns them all, grouped by gang. */
  List<List<PodRun>> takeAll(Instant now) {
    running.values().forEach(run -> caveats.add(Caveats.Kind.RAN_AFTER, run.info.id()));
    List.copyOf(Sets.union(running.keySet(), waiting.keySet()))
        .forEach(uid -> end(uid, Optional.empty(), now));
    return take(runGroup -> true);
  }

  /** The number of pods that are tracked. */
  int size() {
    return waiting.size()
        + finished.size()
        + runGroups.values().stream().mapToInt(runGroup -> runGroup.members.size()).sum();
  }

  private List<List<PodRun>> take(Predicate<PodRunGroup> due) {
    List<List<PodRun>> taken = new ArrayList<>();
    for (Iterator<PodRunGroup> each = runGroups.values().iterator(); each.hasNext(); ) {
      PodRunGroup runGroup = each.next();
      runGroup.members.stream()
          .filter(run -> run.simplified.unknowns() > 0)
          .forEach(this::simplifyAgain);
      if (due.test(runGroup)) {
        taken.add(runGroup.members);
        each.remove();
      }
    }
    return taken;
  }

  private void begin(Pod pod, PodInfo info, Instant now) {
    Instant submit = submitOf(info, now);
    boolean seenWaiting = waiting.remove(info.uid()) != null;
    // A pod that is created with a node name has no PodScheduled condition to give the time.
    Instant bound = PodTimes.boundAt(pod).orElse(seenWaiting ? now : info.createdAt());
    if (bound.isBefore(start)) {
      caveats.add(Caveats.Kind.RAN_BEFORE, info.id());
    }
    Set<String> models = GpuModels.askedBy(pod.getSpec());
    Instant begun = within(bound, now);
    PodRun run =
        new PodRun(
            Comparators.min(submit, begun), begun, info, models, simplifier.simplify(info, models));
    running.put(info.uid(), run);

    List<PodRunGroup> candidates =
        runGroups.get(
            podGroupOf(info).isEmpty()
                ? info.uid()
                : requireNonNull(info.membership()).source() + " " + podGroupOf(info));
    PodRunGroup runGroup =
        candidates.stream()
            .filter(each -> each.members.get(0).startedWith(run))
            .findFirst()
            .orElseGet(PodRunGroup::new);
    if (runGroup.members.isEmpty()) {
      candidates.add(runGroup);
    }
    // The first pod of a JobSet shows that it is in a gang only once there is a second.
    if (run.simplified.inGang()) {
      runGroup.members.stream()
          .filter(each -> !each.simplified.inGang())
          .forEach(this::simplifyAgain);
    }
    runGroup.members.add(run);
  }

  /** A gated pod asks for no node until its gates are removed. */
  private Instant submitOf(PodInfo pod, Instant now) {
    PendingPod before = waiting.get(pod.uid());
    return before == null
        ? within(simplifier.wantedSince(pod), now)
        : before.gated ? now : before.submit;
  }

  private void end(String uid, Optional<Instant> stated, Instant now) {
    Optional.ofNullable(waiting.remove(uid))
        .ifPresent(pod -> caveats.add(Caveats.Kind.NEVER_RAN, pod.id));
    PodRun run = running.remove(uid);
    if (run != null) {
      run.end = within(stated.orElse(now), now);
    }
  }

  /** Keeps what is known if the pod's node, PodGroup or gang has gone since. */
  private void simplifyAgain(PodRun run) {
    SimplifiedPod fresh = simplifier.simplify(run.info, run.models);
    if (fresh.unknowns() < run.simplified.unknowns()
        || (fresh.unknowns() == run.simplified.unknowns()
            && (fresh.inGang() || !run.simplified.inGang()))) {
      run.simplified = fresh;
    }
  }

  /** Clamps a time to the recording's span, since the cluster's clock may differ from ours. */
  private Instant within(Instant time, Instant now) {
    return Comparators.max(start, Comparators.min(time, now));
  }

  /** A copy that looks running, because the translation skips finished and terminating pods. */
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
