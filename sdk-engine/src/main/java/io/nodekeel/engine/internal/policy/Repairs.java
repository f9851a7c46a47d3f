package io.nodekeel.engine.internal.policy;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Removes nodes that have stayed unhealthy, and buys what their pods or their group's minimum need.
 */
final class Repairs {
  private final Draft draft;
  private final RemovalLedger ledger;
  private final Purchases purchases;

  Repairs(Draft draft, RemovalLedger ledger, Purchases purchases) {
    this.draft = draft;
    this.ledger = ledger;
    this.purchases = purchases;
  }

  static boolean handles(Bin bin) {
    return bin.isManaged() && bin.view().phase() == NodeView.Phase.UNHEALTHY;
  }

  void plan() {
    for (Bin bin : draft.fleet.existing()) {
      if (handles(bin)) {
        waitOrReplace(bin).ifPresent(reason -> draft.plan.keep(bin.name(), reason));
      }
    }
  }

  private Optional<Reason> waitOrReplace(Bin bin) {
    GroupView group = bin.group();
    // While nothing may be deleted the timer rests, so that the end of an outage deletes nothing.
    if (group.shrinkBlocked().isPresent()) {
      return group.shrinkBlocked();
    }
    String timer = "unhealthy/" + bin.name();
    Duration patience = group.options().unhealthyTime();
    if (!draft.hasLasted(timer, patience) || purchases.isBatching()) {
      return Optional.of(
          Reason.of(
              Reason.Code.NODE_UNHEALTHY,
              "It "
                  + ailment(bin)
                  + ", and is replaced at "
                  + draft.context.since(timer).plus(patience)
                  + " unless it recovers."));
    }
    int mark = draft.fleet.mark();
    Optional<Reason> hold = replace(bin);
    if (hold.isPresent()) {
      draft.fleet.rollBack(mark);
    }
    return hold;
  }

  private Optional<Reason> replace(Bin bin) {
    Node node = bin.view().node();
    GroupView group = bin.group();
    Set<String> growing = new LinkedHashSet<>();
    if (ledger.aboveMinimum(group) == 0 && draft.allowance.remaining(group) > 0) {
      draft.buy(group);
      growing.add(group.id());
      ledger.recordLeaving(group, -1);
      draft.fleet.onRollBack(() -> ledger.recordLeaving(group, 1));
    }
    Optional<Reason> hold =
        ledger.hold(bin.view(), group).or(() -> ledger.groupBudgetHold(node, group));
    if (hold.isPresent()) {
      return hold;
    }
    // Pods on a node that is not ready are lost already. On one that is, they go once they have
    // room.
    List<Pod> running = node.ready() ? Evictions.podsToHouse(node) : List.of();
    int bought = draft.purchaseCount();
    draft.fleet.retire(bin);
    List<Pod> homeless = Placer.preferringUntriedGroups(draft).place(running, Scope.ANYWHERE);
    if (!homeless.isEmpty()) {
      return Optional.of(Wording.noRoomFor(homeless.get(0)));
    }
    growing.addAll(draft.billSince(bought).groupIds());
    Reason reason =
        Reason.of(
            Reason.Code.NODE_UNHEALTHY,
            "Node "
                + node
                + " "
                + ailment(bin)
                + ", and has outlasted its group's unhealthy-time.");
    growing.forEach(groupId -> purchases.justify(groupId, reason));
    ledger.recordLeaving(node, group);
    ledger.recordDrain(node, group);
    draft.remove(bin, running.isEmpty() ? ImmutableSet.of() : ImmutableSet.copyOf(growing), reason);
    return Optional.empty();
  }

  private static String ailment(Bin bin) {
    Node node = bin.view().node();
    int promised =
        bin.group().state().template().or(bin.group()::template).map(NodeShape::gpus).orElse(0);
    if (!node.ready()) {
      return "is not ready";
    }
    return node.shape().gpus() < promised
        ? "has " + node.shape().gpus() + " of its " + Wording.count(promised, "GPU")
        : "is stopped, short of GPUs or still under a startup taint";
  }
}
