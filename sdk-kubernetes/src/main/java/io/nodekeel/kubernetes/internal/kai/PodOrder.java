package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.isNullOrEmpty;
import static java.util.Comparator.comparing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Longs;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The order in which KAI tries the pods of a PodGroup. It stops at the first that it cannot place.
 */
final class PodOrder {
  private static final Set<String> KUBEFLOW_MASTERS = Set.of("master", "launcher");

  private static final Comparator<PodInfo> WITHIN_LEAF =
      comparing(
              (PodInfo pod) ->
                  !KUBEFLOW_MASTERS.contains(label(pod, "training.kubeflow.org/job-role")))
          .thenComparing(pod -> !label(pod, "ray.io/node-type").equals("head"))
          .thenComparing(PodOrder::taskPriority, Comparator.reverseOrder())
          .thenComparing(PodInfo::createdAt)
          .thenComparing(PodInfo::uid);

  /**
   * Between leaves, KAI takes the one that has the fewest pods for its minimum. Those of minimum 0
   * are last.
   */
  private static final Comparator<Turn> BETWEEN_LEAVES =
      comparing((Turn turn) -> turn.minimum == 0)
          .thenComparingDouble(turn -> (double) turn.podsBefore / Math.max(1, turn.minimum))
          .thenComparing(Turn::leaf);

  private record Turn(String podId, String leaf, int podsBefore, int minimum) {}

  private PodOrder() {}

  /**
   * The ids of the members; none where the order makes no difference. Nor are there any for nested
   * subgroups, whose order is not mirrored.
   */
  static List<String> of(
      PodGroupSpec spec, PodSets sets, List<PodInfo> members, Predicate<PodInfo> placed) {
    if (members.stream()
            .allMatch(pod -> pod.constraints().shape().equals(members.get(0).constraints().shape()))
        || spec.getSubGroups().stream()
            .anyMatch(subGroup -> !isNullOrEmpty(subGroup.getParent()))) {
      return List.of();
    }
    Multiset<String> seen = HashMultiset.create();
    List<Turn> turns = new ArrayList<>();
    for (PodInfo pod :
        members.stream()
            .sorted(comparing(placed.negate()::test).thenComparing(WITHIN_LEAF))
            .toList()) {
      String leaf = KaiMembership.of(pod).podSet();
      turns.add(new Turn(pod.id(), leaf, seen.add(leaf, 1), sets.minimumOf(leaf)));
    }
    return turns.stream().allMatch(turn -> turn.podsBefore < turn.minimum)
        ? List.of()
        : turns.stream().sorted(BETWEEN_LEAVES).map(Turn::podId).toList();
  }

  private static long taskPriority(PodInfo pod) {
    Long priority = Longs.tryParse(label(pod, "kai.scheduler/task-priority"));
    return priority == null ? Long.MIN_VALUE : priority;
  }

  private static String label(PodInfo pod, String key) {
    return pod.labels().getOrDefault(key, "");
  }
}
