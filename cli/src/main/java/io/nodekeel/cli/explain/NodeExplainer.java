package io.nodekeel.cli.explain;

import static io.nodekeel.cli.explain.Amounts.counted;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.plan.ClusterPlan;
import io.nodekeel.cli.plan.KnownGroups;
import java.util.List;
import java.util.Optional;

/** Says why a node stays, or when it goes. */
final class NodeExplainer {
  private static final int PODS_NAMED = 3;

  /** {@code state} completes a sentence that starts with the node. */
  record Fate(String state, Reason reason) {}

  private final ClusterPlan plan;
  private final RunningAutoscaler running;
  private final KnownGroups groups;

  NodeExplainer(ClusterPlan plan, RunningAutoscaler running, KnownGroups groups) {
    this.plan = plan;
    this.running = running;
    this.groups = groups;
  }

  static Fate fateOf(ClusterPlan plan, NodeView view) {
    String name = view.node().name();
    if (view.node().shape().taints().contains(Taint.REMOVING)) {
      return new Fate(
          "is being removed",
          Reason.of(
              Reason.Code.BEING_REMOVED,
              "It has the taint "
                  + Taint.REMOVING
                  + ": an autoscaler is draining it, or waits for its replacement."));
    }
    Optional<Reason> removal = plan.removalOf(name);
    if (removal.isPresent()) {
      return new Fate("would be removed now", removal.get());
    }
    Reason reason =
        plan.outcome()
            .keptNodes()
            .getOrDefault(name, Reason.of(Reason.Code.OTHER, "The policy gave no reason."));
    return new Fate(
        reason.code() == Reason.Code.UNNEEDED_TOO_BRIEFLY ? "stays for now" : "stays", reason);
  }

  Explanation explain(NodeView view) {
    Node node = view.node();
    Fate fate = fateOf(plan, view);
    return new Explanation("Node", node.name(), fate.state())
        .because(fate.reason())
        .line(
            "Reported",
            running
                .reasonFor("keptNodes", node.name())
                .filter(text -> !text.equals(fate.reason().message()))
                .orElse(""))
        .line(
            "Phase",
            view.phase() == NodeView.Phase.READY ? "" : Ascii.toLowerCase(view.phase().name()))
        .line("Group", group(view))
        .line("In use", use(node))
        .line("Held by", holders(node));
  }

  private String group(NodeView view) {
    GroupView group = view.groupId().map(plan.snapshot().groups()::get).orElse(null);
    if (group == null) {
      return groups.whyNone().apply(view.node());
    }
    GroupState state = group.state();
    return group.id()
        + ", with "
        + counted(group.size(), "node")
        + " within "
        + state.minSize()
        + ".."
        + state.maxSize()
        + (state.pricePerHour().isPresent()
            ? ", at " + Figures.amount(state.pricePerHour().getAsDouble()) + " an hour each."
            : ".");
  }

  private static String use(Node node) {
    NodeShape shape = node.shape();
    Resources requested =
        node.pods().stream()
            .map(pod -> pod.shape().requests())
            .reduce(Resources.NONE, Resources::plus);
    double gpus =
        node.pods().stream().mapToDouble(pod -> Amounts.gpus(pod, shape.gpuMemoryMib())).sum();
    return counted(node.pods().size(), "pod")
        + (shape.gpus() == 0
            ? ""
            : ", " + Amounts.number(gpus) + " of " + counted(shape.gpus(), "GPU"))
        + (", " + Amounts.cores(requested) + " of " + Amounts.cores(shape.allocatable()) + " CPU")
        + (", "
            + Amounts.gibibytes(requested)
            + " of "
            + Amounts.gibibytes(shape.allocatable())
            + " GiB");
  }

  /** The reason names only the first such pod, and all of them have to end. */
  private static String holders(Node node) {
    List<String> pods =
        node.pods().stream()
            .filter(
                pod ->
                    pod.mobility() == Pod.Mobility.PROTECTED
                        || (pod.mobility() == Pod.Mobility.MOVABLE
                            && pod.gang().filter(Gang::hasSeveralPods).isPresent()))
            .map(Pod::id)
            .toList();
    return String.join(", ", Iterables.limit(pods, PODS_NAMED))
        + (pods.size() > PODS_NAMED ? " and " + (pods.size() - PODS_NAMED) + " more" : "");
  }
}
