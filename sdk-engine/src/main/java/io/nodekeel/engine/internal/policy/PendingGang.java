package io.nodekeel.engine.internal.policy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A gang's pending pods, divided into the steps by which the scheduler would start them. */
final class PendingGang {
  private final Gang gang;
  private final Map<String, List<Pod>> pendingBySet = new LinkedHashMap<>();
  private final Multiset<String> runningBySet = HashMultiset.create();
  private final GangLevel root;

  /**
   * For each level, the node of the first of its pods to run or be planned, which fixes its domain.
   */
  private final Map<GangLevel, Bin> anchors = new HashMap<>();

  private PendingGang(Gang gang) {
    this.gang = gang;
    root = GangLevel.of(gang);
  }

  /** Every gang with a pod among {@code pending}, which is in the scheduler's order, by id. */
  static Map<String, PendingGang> findAll(List<Pod> pending, Fleet fleet) {
    Map<String, PendingGang> gangs = new HashMap<>();
    for (Pod pod : pending) {
      pod.gang()
          .ifPresent(
              gang ->
                  gangs
                      .computeIfAbsent(gang.id(), id -> new PendingGang(gang))
                      .pending(pod.podSet())
                      .add(pod));
    }
    if (!gangs.isEmpty()) {
      for (Bin bin : fleet.existing()) {
        for (Pod pod : bin.view().node().pods()) {
          PendingGang gang = pod.gang().isPresent() ? gangs.get(pod.gang().get().id()) : null;
          if (gang != null && pod.mobility() != Pod.Mobility.TERMINATING) {
            gang.runningBySet.add(pod.podSet());
            gang.anchor(pod, bin);
          }
        }
      }
    }
    return gangs;
  }

  Gang gang() {
    return gang;
  }

  GangLevel root() {
    return root;
  }

  void anchor(Pod pod, Bin bin) {
    root.pathTo(pod.podSet()).forEach(level -> anchors.putIfAbsent(level, bin));
  }

  Optional<Bin> anchorOf(GangLevel level) {
    return Optional.ofNullable(anchors.get(level));
  }

  /** Where further pods of the set may go; empty until every domain that bounds them is fixed. */
  Optional<Scope> scopeOf(String podSet) {
    Scope scope = Scope.of(gang);
    for (GangLevel level : root.pathTo(podSet)) {
      Bin anchor = anchors.get(level);
      if (anchor == null) {
        return Optional.empty();
      }
      scope = scope.around(anchor, level.requiredKeys());
    }
    return Optional.of(scope);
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
