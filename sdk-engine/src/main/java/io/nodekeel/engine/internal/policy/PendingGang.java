package io.nodekeel.engine.internal.policy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Evictions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A gang's pending pods, divided into the steps by which the scheduler would start them. */
final class PendingGang {
  private final Gang gang;
  private final Map<String, List<Pod>> pendingBySet = new LinkedHashMap<>();
  private final Multiset<String> runningBySet = HashMultiset.create();
  private @Nullable Scope scope;

  private PendingGang(Gang gang) {
    this.gang = gang;
  }

  /** Every gang that has a pending pod, by id. */
  static Map<String, PendingGang> findAll(ClusterState cluster) {
    Map<String, PendingGang> gangs = new HashMap<>();
    cluster.pendingPods().stream()
        .filter(pod -> pod.gang().isPresent())
        .sorted(Evictions.SCHEDULING_ORDER)
        .forEach(
            pod -> {
              Gang gang = pod.gang().orElseThrow();
              gangs
                  .computeIfAbsent(gang.id(), id -> new PendingGang(gang))
                  .pendingBySet
                  .computeIfAbsent(pod.podSet(), set -> new ArrayList<>())
                  .add(pod);
            });
    if (!gangs.isEmpty()) {
      for (Node node : cluster.nodes()) {
        for (Pod pod : node.pods()) {
          PendingGang gang = pod.gang().isPresent() ? gangs.get(pod.gang().get().id()) : null;
          if (gang != null && pod.mobility() != Pod.Mobility.TERMINATING) {
            gang.runningBySet.add(pod.podSet());
            gang.confineTo(Scope.around(node.shape(), gang.gang));
          }
        }
      }
    }
    return gangs;
  }

  Gang gang() {
    return gang;
  }

  /** Fixed by the first pod that runs or is planned. */
  Optional<Scope> scope() {
    return Optional.ofNullable(scope);
  }

  void confineTo(Scope chosen) {
    if (scope == null) {
      scope = chosen;
    }
  }

  /** Why the sets cannot reach their minimums, if they cannot. */
  Optional<Reason> shortfall(Map<String, Integer> minimums) {
    for (Map.Entry<String, Integer> set : minimums.entrySet()) {
      int existing = runningBySet.count(set.getKey()) + pending(set.getKey()).size();
      if (existing < set.getValue()) {
        return Optional.of(
            Reason.of(
                Reason.Code.GANG_INCOMPLETE,
                String.format(
                    Locale.ROOT,
                    "Gang %s needs %d pods in set %s and has %d; create the others, or lower the minimum.",
                    gang,
                    set.getValue(),
                    set.getKey(),
                    existing)));
      }
    }
    return Optional.empty();
  }

  /** Removes and returns the pods that bring the sets up to their minimums. */
  List<Pod> takeMinimum(Map<String, Integer> minimums) {
    List<Pod> step = new ArrayList<>();
    minimums.forEach(
        (set, minimum) -> {
          List<Pod> first = pending(set).subList(0, Math.max(0, minimum - runningBySet.count(set)));
          step.addAll(first);
          first.clear();
        });
    return step;
  }

  /** Removes and returns the sets' remaining pods. */
  List<Pod> takeRest(Collection<String> sets) {
    List<Pod> rest = new ArrayList<>();
    for (String set : List.copyOf(sets)) {
      rest.addAll(pending(set));
      pendingBySet.remove(set);
    }
    return rest;
  }

  /** Removes and returns every remaining pod. */
  List<Pod> takeAll() {
    return takeRest(pendingBySet.keySet());
  }

  private List<Pod> pending(String set) {
    return pendingBySet.computeIfAbsent(set, name -> new ArrayList<>());
  }
}
