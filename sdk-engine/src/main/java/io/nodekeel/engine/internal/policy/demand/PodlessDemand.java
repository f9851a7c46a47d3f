package io.nodekeel.engine.internal.policy.demand;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.plan.PlanStep;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Meets all demand that has no pods, with nodes that pending pods have left free or with new ones.
 * Later steps see only that those nodes are claimed or reserved.
 */
public final class PodlessDemand implements PlanStep {
  private final PlanState plan;
  private final List<DemandSource> sources;

  public PodlessDemand(PlanState plan, List<DemandSource> sources) {
    this.plan = plan;
    this.sources = sources;
  }

  @Override
  public void run() {
    StandInPods standIns = new StandInPods(plan);
    for (DemandSource source : sources) {
      for (DemandRequest request : source.requests(plan.snapshot())) {
        if (request instanceof DemandRequest.Pods pods) {
          standIns.serve(pods.request());
        } else if (request instanceof DemandRequest.GroupSize size) {
          meet(size);
        } else if (request instanceof DemandRequest.ReadyNodes ready) {
          meet(ready);
        } else {
          meet((DemandRequest.EmptyNodes) request);
        }
      }
    }
  }

  private void meet(DemandRequest.GroupSize request) {
    GroupView group = request.group();
    int planned = group.size() - group.abandoned() + plan.purchases().limits().bought(group);
    buy(group, request.nodes() - planned, request.reason());
  }

  /** Keeps the nodes that would most likely stay anyway, so that the others are free to go. */
  private void meet(DemandRequest.ReadyNodes request) {
    GroupView group = request.group();
    Stream<Bin> working =
        plan.fleet().existing().stream()
            .filter(bin -> bin.isManaged() && bin.group().id().equals(group.id()) && works(bin))
            .sorted(
                Comparator.<Bin, Boolean>comparing(bin -> bin.view().dueForReplacement().isEmpty())
                    .thenComparing(bin -> NodeSummary.of(bin.view()).held())
                    .thenComparing(plan.costs()::isPaidFor)
                    .thenComparingDouble(Bin::utilization)
                    .reversed());
    List<Bin> kept =
        Stream.concat(working, plan.fleet().newNodes(group.id()).stream())
            .limit(request.nodes())
            .toList();
    List<Bin> bought =
        buy(group, request.buys() ? request.nodes() - kept.size() : 0, request.reason());
    Iterables.concat(kept, bought).forEach(bin -> plan.retain(bin, request.reason()));
  }

  /**
   * A node that is closed until its turn to be replaced counts, or all would be replaced at once.
   */
  private static boolean works(Bin bin) {
    Node node = bin.view().node();
    return bin.isOpen()
        || bin.view().phase() == NodeView.Phase.READY
        || (bin.isClosed()
            && node.ready()
            && !node.cordoned()
            && bin.view().dueForReplacement().isPresent());
  }

  private void meet(DemandRequest.EmptyNodes request) {
    GroupView group = request.group();
    List<Bin> idle =
        plan.fleet().bins().stream()
            .filter(
                bin ->
                    bin.isOpen()
                        && bin.isManaged()
                        && bin.group().id().equals(group.id())
                        && bin.isIdle())
            .limit(request.nodes())
            .toList();
    List<Bin> bought = buy(group, request.nodes() - idle.size(), request.reason());
    Iterables.concat(idle, bought).forEach(bin -> plan.reserve(bin, request.reason()));
  }

  /** Buys as many of the nodes as the limits allow. */
  private List<Bin> buy(GroupView group, int wanted, Reason reason) {
    List<Bin> bought = new ArrayList<>();
    while (bought.size() < wanted && plan.purchases().limits().remaining(group) > 0) {
      bought.add(plan.purchases().buy(group));
    }
    bought.forEach(bin -> plan.growth().order(bin, reason));
    return bought;
  }
}
