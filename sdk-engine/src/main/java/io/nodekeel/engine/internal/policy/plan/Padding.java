package io.nodekeel.engine.internal.policy.plan;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The nodes that a gang does not use, but that its scheduler has to see before it starts the gang.
 * Once it has started they are unneeded like any other. A rollback of the fleet takes them back.
 */
public final class Padding {
  private record Held(Gang gang, Bin bin, String why) {}

  private final Fleet fleet;
  private final List<Held> held = new ArrayList<>();

  Padding(Fleet fleet) {
    this.fleet = fleet;
  }

  /** {@code why} is a clause on what the scheduler does. */
  public void add(Gang gang, Bin bin, String why) {
    held.add(new Held(gang, bin, why));
    fleet.onRollBack(() -> held.remove(held.size() - 1));
  }

  /** Orders and reserves the nodes, once all work has been placed. */
  public void settle(PlanState plan) {
    Map<String, Reason> awaited = new HashMap<>();
    for (Held each : held) {
      String message =
          "Gang " + each.gang + " needs more nodes to start than to run: " + each.why + ".";
      if (plan.purchases().isBought(each.bin)) {
        plan.growth().order(each.bin, Reason.of(Reason.Code.PENDING_PODS, message));
      }
      plan.reserve(each.bin, Reason.of(Reason.Code.ROOM_NEEDED, message));
      if (!each.bin.exists()) {
        awaited.put(
            each.gang.id(),
            Reason.of(
                Reason.Code.NODE_ON_ITS_WAY,
                message + " It waits for group " + each.bin.group().id() + "."));
      }
    }
    if (awaited.isEmpty()) {
      return;
    }
    Set<Pod> pending = Set.copyOf(plan.snapshot().cluster().pendingPods());
    for (Fleet.Placed placed : fleet.placements()) {
      if (placed.bin().exists() && pending.contains(placed.pod())) {
        placed
            .pod()
            .gang()
            .map(gang -> awaited.get(gang.id()))
            .ifPresent(reason -> plan.output().waiting(placed.pod().id(), reason));
      }
    }
  }
}
