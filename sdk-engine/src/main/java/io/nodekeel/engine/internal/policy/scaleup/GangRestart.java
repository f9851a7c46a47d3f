package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds room for a running gang that is about to lose members, and so will start again whole. */
public final class GangRestart {
  private GangRestart() {}

  /**
   * Replaces the lost members beside the others if it can, and otherwise finds room for all of them
   * in another domain. Nothing is bought for a part of the gang.
   */
  public static void provide(List<Pod> lost, Provisioner provisioner, PlanState plan) {
    if (place(lost, provisioner, plan)) {
      return;
    }
    String gangId = lost.get(0).gang().orElseThrow().id();
    Map<Bin, Set<Pod>> members = new LinkedHashMap<>();
    for (Bin bin : plan.fleet().existing()) {
      for (Pod pod : bin.view().node().pods()) {
        if (pod.mobility() != Pod.Mobility.TERMINATING
            && pod.gang().filter(gang -> gang.id().equals(gangId)).isPresent()) {
          members.computeIfAbsent(bin, key -> new LinkedHashSet<>()).add(pod);
        }
      }
    }
    int mark = plan.fleet().mark();
    plan.fleet().setGone(members);
    if (place(members.values().stream().flatMap(Set::stream).toList(), provisioner, plan)) {
      // The members still run, so no other pod may count on their room.
      members.keySet().forEach(plan.fleet()::setAside);
    } else {
      plan.fleet().rollBack(mark);
    }
  }

  private static boolean place(List<Pod> members, Provisioner provisioner, PlanState plan) {
    int start = plan.fleet().placements().size();
    PendingGang gang = PendingGang.findAll(members, plan.fleet()).values().iterator().next();
    boolean placed =
        plan.purchases()
            .splitRequests()
            .forGang(
                plan.purchases().limits(),
                () -> new GangPlacer(plan, provisioner, gang).place(members));
    plan.fleet().placementsSince(start).stream()
        .map(Fleet.Placed::bin)
        .filter(plan.purchases()::isBought)
        .forEach(bin -> plan.growth().makeAtomic(bin.group().id()));
    return placed;
  }
}
