package io.nodekeel.kubernetes.internal.volcano;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.Members;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How many pods of each task a PodGroup needs to start, given the pods that it has. */
final class TaskMinimums {
  /** Pods that have a node count first, and then the others as Volcano tries them. */
  private static final Comparator<PodInfo> ORDER =
      comparing((PodInfo pod) -> pod.stage() != PodInfo.Stage.BOUND)
          .thenComparing(PodInfo::priority, Comparator.reverseOrder())
          .thenComparing(PodInfo::createdAt)
          .thenComparing(PodInfo::id);

  private final List<PodInfo> pods;
  private final int succeeded;
  private final Set<String> needed = new HashSet<>();
  private @Nullable String shortfall;

  TaskMinimums(VolcanoGroup group, Members members) {
    pods = ImmutableList.sortedCopyOf(ORDER, members.pods());
    succeeded = group.succeeded();
    group
        .minTaskMember()
        .forEach(
            (task, minimum) ->
                need(
                    pods.stream().filter(pod -> taskOf(pod).equals(task)).toList(),
                    minimum,
                    "pods of task " + task));
    group.subGroupPolicies().forEach(this::needSubGroups);
    int minimum = group.minMember() - succeeded;
    pods.stream().takeWhile(pod -> needed.size() < minimum).forEach(pod -> needed.add(pod.id()));
    if (pods.size() < minimum) {
      lack(minimum, pods.size(), "pods");
    }
  }

  /** With every task that has a pod. */
  Map<String, Integer> byTask() {
    Map<String, Integer> minimums = new TreeMap<>();
    pods.forEach(
        pod -> minimums.merge(taskOf(pod), needed.contains(pod.id()) ? 1 : 0, Integer::sum));
    return minimums;
  }

  /** Which pods are missing, for lack of which no node helps. */
  Optional<String> shortfall() {
    return Optional.ofNullable(shortfall);
  }

  private void needSubGroups(VolcanoGroup.SubGroupPolicy policy) {
    List<List<PodInfo>> whole =
        pods.stream()
            .filter(policy::covers)
            .collect(groupingBy(policy::subGroupOf, LinkedHashMap::new, Collectors.toList()))
            .values()
            .stream()
            .filter(subGroup -> subGroup.size() + (long) succeeded >= policy.size())
            .toList();
    whole.stream()
        .limit(policy.minSubGroups())
        .forEach(subGroup -> need(subGroup, policy.size(), "pods in a subgroup"));
    if (whole.size() + (long) succeeded < policy.minSubGroups()) {
      lack(policy.minSubGroups(), whole.size(), "whole subgroups");
    }
  }

  /** The PodGroup does not say which pods have succeeded, so they may be any that are missing. */
  private void need(List<PodInfo> candidates, int minimum, String what) {
    candidates.stream().limit(minimum).forEach(pod -> needed.add(pod.id()));
    if (candidates.size() + (long) succeeded < minimum) {
      lack(minimum, candidates.size(), what);
    }
  }

  private void lack(int minimum, int count, String what) {
    shortfall =
        requireNonNullElse(
            shortfall, "has " + count + " of the " + minimum + " " + what + " that it needs");
  }

  private static String taskOf(PodInfo pod) {
    return requireNonNull(pod.membership()).podSet();
  }
}
