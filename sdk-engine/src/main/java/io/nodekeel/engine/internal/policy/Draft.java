package io.nodekeel.engine.internal.policy;

import static com.google.common.base.Preconditions.checkState;

import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.placement.Allowance;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.purchase.Demand;
import io.nodekeel.engine.internal.purchase.Market;
import io.nodekeel.engine.internal.purchase.Packing;
import java.time.Duration;
import java.time.Instant;

/** The working state of one pass of the default policy. */
final class Draft {
  final ClusterSnapshot snapshot;
  final PolicyContext context;
  final Memory memory;
  final Fleet fleet;
  final Market market;
  final Allowance allowance;
  final ScalingPlan.Builder plan = ScalingPlan.builder();

  Draft(ClusterSnapshot snapshot, PolicyContext context) {
    this.snapshot = snapshot;
    this.context = context;
    memory = context.memory(Memory.class).orElse(Memory.NONE);
    fleet = new Fleet(snapshot);
    market = new Market(snapshot);
    allowance = new Allowance(snapshot.headroom());
  }

  Bin buy(GroupView group) {
    allowance.spend(group, 1);
    return fleet.addNode(group);
  }

  /** Buys the packing's nodes and puts the demand's pods on them, the first of each class first. */
  void buy(Packing packing, Demand demand) {
    int[] next = new int[demand.classes()];
    for (Packing.Lot lot : packing.lots()) {
      for (int i = 0; i < lot.nodes(); i++) {
        Bin bin = buy(lot.offer().group());
        lot.podClasses()
            .forEach(
                podClass ->
                    checkState(
                        fleet.place(demand.pods(podClass).get(next[podClass]++), bin),
                        "a packed pod does not fit"));
      }
    }
  }

  /** Whether this pass buys the node, which neither exists nor is on its way. */
  boolean isBought(Bin bin) {
    return !bin.exists()
        && bin.target() instanceof Assignment.NewNode slot
        && slot.index() >= bin.group().upcoming();
  }

  /** Keeps the timer running, and says whether it has run for {@code length}. */
  boolean hasLasted(String timer, Duration length) {
    plan.timer(timer);
    Instant due = context.since(timer).plus(length);
    if (due.isAfter(context.now())) {
      plan.revisitAt(due);
      return false;
    }
    return true;
  }
}
