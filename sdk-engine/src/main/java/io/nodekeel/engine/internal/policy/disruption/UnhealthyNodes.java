package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import java.time.Duration;
import java.util.Optional;

/**
 * Replaces nodes that have stayed unhealthy, and buys what their pods or their group's minimum
 * need.
 */
public final class UnhealthyNodes implements DisruptionMethod {
  private static final Reason CANNOT_BE_REPLACED =
      Reason.of(Reason.Code.RECOVERY, "It is ready, and cannot be replaced for now.");

  private final PlanState plan;

  public UnhealthyNodes(PlanState plan) {
    this.plan = plan;
  }

  private static boolean handles(Bin bin) {
    return bin.isManaged() && bin.view().phase() == NodeView.Phase.UNHEALTHY;
  }

  @Override
  public void propose(Disruptor disruptor) {
    for (Bin bin : plan.fleet().irregular()) {
      if (handles(bin) && !disruptor.hasDecided(bin)) {
        waitForRecovery(bin)
            .ifPresentOrElse(
                reason -> disruptor.keep(bin, reason),
                () -> disruptor.remove(repair(bin)).ifPresent(stays -> reopen(bin)));
      } else if (bin.view().phase() == NodeView.Phase.REMOVING
          && plan.since(timerOf(bin)).isBefore(plan.now())) {
        // After a restart the repair goes on at once, and its replacement is not given back as
        // surplus.
        plan.output().timer(timerOf(bin));
      }
    }
  }

  /** A node that cannot be replaced may as well run what fits it. */
  private void reopen(Bin bin) {
    if (NodeSummary.isClosedButUsable(bin.view()) && ReplacementNeed.of(bin.view()).isEmpty()) {
      plan.output().add(new Action.Reopen(bin.name(), CANNOT_BE_REPLACED));
    }
  }

  private Repair repair(Bin bin) {
    RemovalTerms terms = RemovalTerms.of(bin.view(), Reason.Code.NODE_UNHEALTHY, plan.snapshot());
    Rehousing usual = Rehousing.onAnyNodes(plan);
    return new Repair(
        bin,
        terms,
        ReplacementInGroup.mayGoFirst(bin.group(), plan)
            ? node ->
                usual
                    .vacate(node)
                    .flatMap(pod -> ReplacementInGroup.unsuitedPod(node, terms.scope(), plan))
            : usual);
  }

  private Optional<Reason> waitForRecovery(Bin bin) {
    GroupView group = bin.group();
    // The timer is reset while nothing may be deleted, so that the end of an outage deletes
    // nothing.
    if (group.shrinkBlocked().isPresent()) {
      return group.shrinkBlocked();
    }
    String timer = timerOf(bin);
    Duration tolerated = group.options().unhealthyTime();
    return plan.hasLasted(timer, tolerated)
        ? Optional.empty()
        : Optional.of(
            Reason.of(
                Reason.Code.NODE_UNHEALTHY,
                "It "
                    + symptom(bin)
                    + ", and is replaced at "
                    + plan.since(timer).plus(tolerated)
                    + " unless it recovers."));
  }

  private static String timerOf(Bin bin) {
    return "unhealthy/" + bin.name();
  }

  private static String symptom(Bin bin) {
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

  private record Repair(Bin node, RemovalTerms terms, Rehousing rehousing) implements Command {
    @Override
    public Reason reason() {
      return Reason.of(
          Reason.Code.NODE_UNHEALTHY,
          "Node "
              + node.name()
              + " "
              + symptom(node)
              + ", and has outlasted its group's unhealthy-time.");
    }

    @Override
    public boolean replacesAtMinimum() {
      return true;
    }
  }
}
