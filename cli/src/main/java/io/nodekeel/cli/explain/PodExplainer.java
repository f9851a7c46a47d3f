package io.nodekeel.cli.explain;

import static io.nodekeel.cli.explain.ResourceText.counted;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.plan.ClusterPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/** Says why a pod waits, or whether it will be left to run. */
final class PodExplainer {
  private final ClusterPlan plan;
  private final ClusterState cluster;
  private final RunningAutoscaler running;
  private final Instant now;

  PodExplainer(ClusterPlan plan, RunningAutoscaler running, Instant now) {
    this.plan = plan;
    this.cluster = plan.snapshot().cluster();
    this.running = running;
    this.now = now;
  }

  Explanation pending(Pod pod) {
    boolean dated = pod.createdAt().isAfter(Instant.EPOCH) && pod.createdAt().isBefore(now);
    Reason reason =
        plan.outcome()
            .waitingPods()
            .getOrDefault(pod.id(), Reason.of(Reason.Code.OTHER, "The policy gave no reason."));
    Reason why = purchaseFor(pod).orElse(reason);
    return new Explanation("Pod", pod.id(), "waits")
        .because(why)
        .line(
            "Reported",
            running
                .reasonFor("waitingPods", pod.id())
                .filter(text -> !text.equals(reason.message()))
                .orElse(""))
        .line(
            "Scheduler",
            pod.schedulerMessage().filter(words -> !why.message().contains(words)).orElse(""))
        .line("Age", dated ? Figures.time(Duration.between(pod.createdAt(), now)) : "")
        .line("Asks", asks(pod.shape()))
        .line("Gang", pod.gang().filter(Gang::hasSeveralPods).map(this::describe).orElse(""))
        .line("Queue", pod.queue().map(this::describeQueue).orElse(""));
  }

  Explanation placed(Pod pod, NodeView node) {
    String state =
        pod.mobility() == Pod.Mobility.TERMINATING ? "is ending on node " : "runs on node ";
    NodeExplainer.ScaleDownStatus status = NodeExplainer.statusOf(plan, node);
    return new Explanation("Pod", pod.id(), state + node.node().name())
        .line("Eviction", eviction(pod))
        .line("Node", "It " + status.state() + ". " + status.reason().message())
        .line("Asks", asks(pod.shape()))
        .line("Gang", pod.gang().filter(Gang::hasSeveralPods).map(this::describe).orElse(""))
        .line("Queue", pod.queue().map(this::describeQueue).orElse(""));
  }

  /**
   * The plan says that a node is on its way, but that is true only once an autoscaler orders it.
   */
  private Optional<Reason> purchaseFor(Pod pod) {
    for (Assignment assignment : plan.outcome().assignments()) {
      if (assignment.pod().equals(pod)
          && assignment.target() instanceof Assignment.NewNode node
          && node.index()
              >= requireNonNull(plan.snapshot().groups().get(node.groupId())).upcoming()) {
        return plan.growthOf(node.groupId())
            .map(
                grow ->
                    Reason.of(
                        grow.reason().code(),
                        "It needs a new node. The autoscaler would now buy "
                            + counted(grow.count(), "node")
                            + " of group "
                            + grow.groupId()
                            + ". "
                            + grow.reason().message()));
      }
    }
    return Optional.empty();
  }

  private String eviction(Pod pod) {
    if (pod.mobility() == Pod.Mobility.TERMINATING) {
      return "It is shutting down, and keeps its room until it is gone.";
    } else if (pod.mobility() == Pod.Mobility.NODE_BOUND) {
      return "It belongs to its node, and neither holds it nor is moved.";
    } else if (pod.mobility() != Pod.Mobility.MOVABLE) {
      return "It is protected"
          + pod.protection().map(cause -> ", because " + cause).orElse("")
          + ".";
    } else if (pod.gang().filter(Gang::hasSeveralPods).isPresent()) {
      return "It is never evicted, since that would end the rest of its gang.";
    }
    return pod.disruptionBudgets().stream()
        .filter(budget -> cluster.disruptionBudgets().getOrDefault(budget, 0) <= 0)
        .findFirst()
        .map(budget -> "Disruption budget " + budget + " allows none just now.")
        .or(
            () ->
                pod.shape()
                    .unevaluatedConstraint()
                    .map(
                        what -> "It is not moved, since the planner cannot evaluate " + what + "."))
        .orElse("It may be moved to free its node.");
  }

  static String asks(PodShape shape) {
    return (shape.gpus().devices() == 0 ? "" : shape.gpus() + ", ")
        + ResourceText.cores(shape.requests())
        + " CPU, "
        + ResourceText.gibibytes(shape.requests())
        + " GiB"
        + shape.requests().extended().entrySet().stream()
            .map(each -> ", " + each.getValue() + " " + each.getKey())
            .collect(joining());
  }

  private String describe(Gang gang) {
    Predicate<Pod> member = pod -> pod.gang().filter(own -> own.id().equals(gang.id())).isPresent();
    return gang.id()
        + " needs "
        + counted(gang.requiredSets().values().stream().mapToInt(Integer::intValue).sum(), "pod")
        + " to start, and has "
        + cluster.pendingPods().stream().filter(member).count()
        + " waiting and "
        + cluster.nodes().stream().flatMap(node -> node.pods().stream()).filter(member).count()
        + " on nodes.";
  }

  private String describeQueue(String name) {
    Queue queue = cluster.queues().get(name);
    if (queue == null) {
      return name + ", which was not found.";
    }
    double limit = queue.limit().gpus();
    return name
        + queue.parent().map(parent -> ", under " + parent).orElse("")
        + (Double.isInfinite(limit)
            ? ", with no GPU limit of its own."
            : ", with a GPU limit of " + ResourceText.number(limit) + ".");
  }
}
