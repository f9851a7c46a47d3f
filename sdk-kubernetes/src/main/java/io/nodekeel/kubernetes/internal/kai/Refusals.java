package io.nodekeel.kubernetes.internal.kai;

import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Why KAI would refuse the pods of a PodGroup on any node, in cases that the planner cannot see.
 */
final class Refusals {
  private static final int NO_BACKOFF = -1;
  private static final Pattern MISSING_CONFIG_MAPS =
      Pattern.compile("Missing required configmaps: \\[([^\\]]*)\\]");

  private Refusals() {}

  /** The queue faults that the planner cannot detect. It finds missing queues and cycles itself. */
  static Optional<String> ofQueue(String id, String queue, String pool, Lister lister) {
    if (queue.isEmpty()) {
      return Optional.of("its PodGroup " + id + " names no queue");
    }
    if (lister.byIndex(KaiKinds.QUEUE, queue).stream()
        .anyMatch(child -> child.pool().equals(pool))) {
      return Optional.of(
          "its queue " + queue + " has child queues, and KAI runs jobs only in a leaf");
    }
    Set<String> seen = new HashSet<>();
    Optional<KaiObjects.KaiQueueInfo> next = lister.find(KaiKinds.QUEUE, queue);
    while (next.isPresent() && seen.add(next.get().name())) {
      if (!next.get().pool().equals(pool)) {
        return Optional.of(
            "queue "
                + next.get().name()
                + " is not in its node pool, "
                + (pool.isEmpty() ? KaiDefaults.NODE_POOL : pool));
      }
      next = lister.find(KaiKinds.QUEUE, next.get().parent());
    }
    return Optional.empty();
  }

  /**
   * Such a group is tried once. After that only a controller that moves it to another node pool
   * revives it.
   */
  static boolean backsOff(PodGroupSpec spec) {
    return spec.getSchedulingBackoff() != null && spec.getSchedulingBackoff() != NO_BACKOFF;
  }

  static Optional<String> ofBackoff(
      String id, KaiObjects.PodGroupInfo group, List<PodInfo> members) {
    // The pods are marked just before the group, which is not marked while any of its pods is
    // placed.
    boolean refused =
        group.refusedInPool()
            || (members.stream().anyMatch(pod -> pod.stage() == PodInfo.Stage.UNSCHEDULABLE)
                && members.stream().noneMatch(pod -> pod.stage() == PodInfo.Stage.BOUND));
    return backsOff(group.spec()) && refused
        ? Optional.of(
            "KAI does not try its PodGroup " + id + " again; remove the group's schedulingBackoff")
        : Optional.empty();
  }

  /** ConfigMaps are not watched, but KAI names those that it waits for until they exist. */
  static Optional<String> ofConfigMaps(List<PodInfo> members) {
    return members.stream()
        .filter(pod -> pod.stage() == PodInfo.Stage.UNSCHEDULABLE)
        .map(pod -> pod.scheduledCondition().message())
        .distinct()
        .map(MISSING_CONFIG_MAPS::matcher)
        .filter(Matcher::find)
        .findFirst()
        .map(found -> "KAI waits for the ConfigMaps [" + found.group(1) + "]; create them");
  }
}
