package io.nodekeel.engine.internal.classic;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.internal.placement.Fleet;
import java.time.Instant;
import java.util.List;

/**
 * Decides as Cluster Autoscaler does with its default flags: one group per pass, chosen by least
 * waste, and removal of nodes that are at most half used. It knows no gangs or queues, and prices
 * only {@linkplain #withPriceExpander with that expander}. Unlike the original it sees GPU
 * fractions.
 */
public final class ClassicPolicy implements ScalingPolicy {
  private static final int OK_UNREADY_COUNT = 3;
  private static final double MAX_UNREADY_SHARE = 0.45;

  private final Expander expander;

  private ClassicPolicy(Expander expander) {
    this.expander = expander;
  }

  public static ClassicPolicy withDefaultFlags() {
    return new ClassicPolicy(Expander.LEAST_WASTE);
  }

  /** The same with {@code --expander=price}. */
  public static ClassicPolicy withPriceExpander() {
    return new ClassicPolicy(new PriceExpander());
  }

  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context) {
    ScalingPlan.Builder plan = ScalingPlan.builder();
    ClassicMemory last = context.memory(ClassicMemory.class).orElse(ClassicMemory.EMPTY);
    if (isUnhealthy(snapshot.nodes())) {
      Reason halt =
          Reason.of(
              Reason.Code.NODE_NOT_READY,
              "More than 45% of the nodes are not ready, so all scaling has stopped; repair them.");
      snapshot.cluster().pendingPods().forEach(pod -> plan.waiting(pod.id(), halt));
      snapshot.cluster().nodes().forEach(node -> plan.keep(node.name(), halt));
      return plan.memory(last).build();
    }
    Fleet fleet = new Fleet(snapshot);
    HintedPlacer placer = new HintedPlacer(fleet, last.hints());
    boolean grew =
        new ClassicScaleUp(snapshot, context.now(), expander, fleet, placer, plan).plan();
    Instant lastScaleUp = grew ? context.now() : last.lastScaleUp();
    ClassicScaleDown scaleDown = new ClassicScaleDown(snapshot, context, fleet, placer, plan);
    ImmutableMap<String, ClassicMemory.Verdict> unremovable =
        scaleDown.plan(lastScaleUp, last.unremovable());
    return plan.memory(new ClassicMemory(lastScaleUp, placer.hints(), unremovable)).build();
  }

  /** The circuit breaker, which applies to the whole cluster and to each group's scale-up. */
  static boolean isUnhealthy(List<NodeView> nodes) {
    int unready = 0;
    for (NodeView view : nodes) {
      if (!view.node().ready()
          && view.phase() != NodeView.Phase.STARTING
          && view.phase() != NodeView.Phase.REMOVING) {
        unready++;
      }
    }
    return unready > OK_UNREADY_COUNT && unready > MAX_UNREADY_SHARE * nodes.size();
  }
}
