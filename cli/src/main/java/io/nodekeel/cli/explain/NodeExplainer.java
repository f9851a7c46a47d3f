package io.nodekeel.cli.explain;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.nodekeel.cli.explain.ResourceText.counted;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.internal.explain.ReplacementOutlook;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.plan.ClusterPlan;
import io.nodekeel.cli.plan.KnownGroups;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says why a node stays, or when it goes. */
final class NodeExplainer {
  private static final int PODS_NAMED = 3;

  /** {@code state} completes a sentence that starts with the node. */
  record ScaleDownStatus(String state, Reason reason) {}

  private final ClusterPlan plan;
  private final RunningAutoscaler running;
  private final KnownGroups groups;

  NodeExplainer(ClusterPlan plan, RunningAutoscaler running, KnownGroups groups) {
    this.plan = plan;
    this.running = running;
    this.groups = groups;
  }

  static ScaleDownStatus statusOf(ClusterPlan plan, NodeView view) {
    String name = view.node().name();
    if (view.node().shape().taints().contains(Taint.REMOVING)) {
      return new ScaleDownStatus(
          "is being removed",
          Reason.of(
              Reason.Code.BEING_REMOVED,
              "It has the taint "
                  + Taint.REMOVING
                  + ": an autoscaler is draining it, or waits for its replacement."));
    }
    Optional<Reason> removal = plan.removalOf(name);
    if (removal.isPresent()) {
      return new ScaleDownStatus("would be removed now", removal.get());
    }
    Reason reason =
        plan.outcome()
            .keptNodes()
            .getOrDefault(name, Reason.of(Reason.Code.OTHER, "The policy gave no reason."));
    return new ScaleDownStatus(
        reason.code() == Reason.Code.UNNEEDED_TOO_BRIEFLY ? "stays for now" : "stays", reason);
  }

  Explanation explain(NodeView view) {
    Node node = view.node();
    ScaleDownStatus status = statusOf(plan, view);
    return new Explanation("Node", node.name(), status.state())
        .because(status.reason())
        .line(
            "Reported",
            running
                .reasonFor("keptNodes", node.name())
                .filter(text -> !text.equals(status.reason().message()))
                .orElse(""))
        .line(
            "Phase",
            view.phase() == NodeView.Phase.READY ? "" : Ascii.toLowerCase(view.phase().name()))
        .line("Replace", replacement(view, status.reason()))
        .line("Group", group(view))
        .line("In use", use(node))
        .line("Held by", blockingPods(node));
  }

  /** What the reason does not say already, such as a notice whose deadline is far off. */
  private static String replacement(NodeView view, Reason reason) {
    if (!(view instanceof ReplacementOutlook outlook)) {
      return "";
    }
    return outlook.replacementReasons().stream()
        .map(Reason::message)
        .filter(message -> !reason.message().contains(message))
        .collect(joining(" "));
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

  /** For each driver, how many of its listed devices some claim holds. */
  private static String claimed(Node node) {
    Set<String> taken =
        Stream.concat(
                node.shape().takenDevices().stream(),
                node.pods().stream().flatMap(pod -> pod.allocations().stream()))
            .map(DeviceAllocation::device)
            .collect(toImmutableSet());
    return Multimaps.index(node.shape().devices(), Device::driver).asMap().entrySet().stream()
        .map(
            driver ->
                ", "
                    + driver.getValue().stream()
                        .filter(device -> taken.contains(device.id()))
                        .count()
                    + " of "
                    + counted(driver.getValue().size(), "device")
                    + " of "
                    + driver.getKey())
        .collect(joining());
  }

  private static String use(Node node) {
    NodeShape shape = node.shape();
    Resources requested =
        node.pods().stream()
            .map(pod -> pod.shape().requests())
            .reduce(Resources.NONE, Resources::plus);
    double gpus =
        node.pods().stream().mapToDouble(pod -> ResourceText.gpus(pod, shape.gpuMemoryMib())).sum();
    return counted(node.pods().size(), "pod")
        + (shape.gpus() == 0
            ? ""
            : ", " + ResourceText.number(gpus) + " of " + counted(shape.gpus(), "GPU"))
        + claimed(node)
        + (", "
            + ResourceText.cores(requested)
            + " of "
            + ResourceText.cores(shape.allocatable())
            + " CPU")
        + (", "
            + ResourceText.gibibytes(requested)
            + " of "
            + ResourceText.gibibytes(shape.allocatable())
            + " GiB");
  }

  /** Lists the pods that block removal. The plan's reason names only the first of them. */
  private static String blockingPods(Node node) {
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
