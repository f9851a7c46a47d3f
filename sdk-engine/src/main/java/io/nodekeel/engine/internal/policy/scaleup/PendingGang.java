package io.nodekeel.engine.internal.policy.scaleup;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GpuResources;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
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
  private final GangLevel root;

  /** For each level, the first of its pods to run or be planned; the first with GPUs, if any. */
  private final Map<GangLevel, GangAnchor> anchors = new HashMap<>();

  private final Map<String, Integer> turns = new HashMap<>();
  private @Nullable Reason refusal;

  private PendingGang(List<Pod> pods) {
    gang = pods.get(0).gang().orElseThrow();
    root = GangLevel.of(gang, pods);
    gang.podOrder().forEach(podId -> turns.put(podId, turns.size()));
    pods.forEach(pod -> pending(pod.podSet()).add(pod));
    pendingBySet.replaceAll((set, ofSet) -> inOrder(ofSet));
  }

  /** Every gang with a pod among {@code pending}, which is in the scheduler's order, by id. */
  static Map<String, PendingGang> findAll(List<Pod> pending, Fleet fleet) {
    Map<String, PendingGang> gangs = new HashMap<>();
    pending.stream()
        .filter(pod -> pod.gang().isPresent())
        .collect(groupingBy(pod -> pod.gang().orElseThrow().id()))
        .forEach((id, pods) -> gangs.put(id, new PendingGang(pods)));
    if (!gangs.isEmpty()) {
      for (Bin bin : fleet.existing()) {
        for (Pod pod : bin.view().node().pods()) {
          PendingGang gang = pod.gang().isPresent() ? gangs.get(pod.gang().get().id()) : null;
          // A running member that is planned afresh fixes no domain.
          if (gang != null
              && pod.mobility() != Pod.Mobility.TERMINATING
              && !gang.pendingBySet.getOrDefault(pod.podSet(), List.of()).contains(pod)) {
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

  /** A copy in the order in which the scheduler tries them. */
  List<Pod> inOrder(List<Pod> pods) {
    List<Pod> sorted = new ArrayList<>(pods);
    sorted.sort(Comparator.comparingInt(pod -> turns.getOrDefault(pod.id(), turns.size())));
    return sorted;
  }

  /** Notes why the scheduler would refuse a step that fits. */
  void noteRefusal(Reason reason) {
    refusal = reason;
  }

  void forgetRefusal() {
    refusal = null;
  }

  Optional<Reason> refusal() {
    return Optional.ofNullable(refusal);
  }

  void anchor(Pod pod, Bin bin) {
    GangAnchor next = new GangAnchor(bin, GpuResources.areUsedBy(pod.shape()));
    for (GangLevel level : root.pathTo(pod.podSet())) {
      anchors.merge(
          level, next, (first, later) -> later.usesGpus() && !first.usesGpus() ? later : first);
    }
  }

  Optional<GangAnchor> anchorOf(GangLevel level) {
    return Optional.ofNullable(anchors.get(level));
  }

  /** Where a further pod may go; empty until every domain that bounds it is fixed. */
  Optional<NodeScope> scopeOf(Pod pod) {
    NodeScope scope = NodeScope.of(gang);
    for (GangLevel level : root.pathTo(pod.podSet())) {
      GangAnchor anchor = anchors.get(level);
      if (anchor == null || !anchor.decides(level.requiredKeys(), List.of(pod))) {
        return Optional.empty();
      }
      scope = anchor.narrow(scope, level.requiredKeys());
    }
    return Optional.of(GpuResources.areUsedBy(pod.shape()) ? scope : scope.onAnyFabric());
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
