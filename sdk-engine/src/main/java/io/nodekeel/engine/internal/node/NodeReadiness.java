package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.config.TemplateSettings;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.template.NodeObservation;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.GpuResources;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a managed node has started and is healthy, and reports what it observes to the
 * group's template.
 */
final class NodeReadiness {
  private final List<Taint> firstTaints;
  private boolean hasStarted;
  private boolean seenStarting;
  private boolean missedRequirement;
  private int mostGpus;

  /** What a starting node is still to do, which completes "Node … within the provision-timeout". */
  private @Nullable String awaited;

  NodeReadiness(Node first) {
    firstTaints = first.shape().taints();
  }

  /** Whether it is known to have never worked. */
  boolean neverStarted() {
    return seenStarting && !hasStarted;
  }

  /**
   * Starting, ready or unhealthy. Backs the group off at the moment that the node runs out of time.
   */
  NodeView.Phase phase(
      Node node, ManagedGroup group, LateRequirements lateRequirements, Pass pass) {
    TemplateSettings taints = group.options().template();
    Optional<NodeShape> expected = group.template().healthyNodeShape();
    boolean works =
        node.ready() && hasItsGpus(node.shape(), expected, group.template().declaresGpus());
    if (node.gpusUnknown() && node.ready() && !works) {
      // It may well have its GPUs, so it is neither replaced nor learned from.
      awaited = null;
      return NodeView.Phase.UNAVAILABLE;
    }
    boolean underStartupTaint =
        !hasStarted && node.shape().taints().stream().anyMatch(taints::isStartup);
    Instant deadline = deadline(node, group);
    if (!deadline.isAfter(pass.now()) && awaited == null) {
      return finalPhase(node, group, works, underStartupTaint, pass);
    }
    Optional<String> unfinished =
        hasStarted ? Optional.empty() : unfinishedStart(node, works, expected, taints);
    Optional<String> late =
        works && unfinished.isEmpty()
            ? group
                .template()
                .newNodeShape()
                .flatMap(newNodeShape -> lateRequirements.unmetOn(node, newNodeShape))
                .map(need -> "did not get " + need)
            : Optional.empty();
    awaited = unfinished.or(() -> late).orElse(null);
    if (awaited != null && !pass.isDue(deadline)) {
      seenStarting = true;
      late.ifPresent(any -> report(node, group, pass));
      return NodeView.Phase.STARTING;
    } else if (awaited != null) {
      group.nodeFailedToStart(node.name(), awaited, pass);
      awaited = null;
      missedRequirement = late.isPresent();
    }
    return finalPhase(node, group, works, underStartupTaint, pass);
  }

  /** Whether the passing of time could change the phase, or what the node shows of its group. */
  boolean isProvisional(Node node, ManagedGroup group, Pass pass) {
    return isYoung(node, group, pass)
        && (awaited != null || group.template().isLackingOn(node.shape()))
        && !pass.isDue(deadline(node, group));
  }

  static boolean isYoung(Node node, ManagedGroup group, Pass pass) {
    return deadline(node, group).isAfter(pass.now());
  }

  private NodeView.Phase finalPhase(
      Node node, ManagedGroup group, boolean works, boolean underStartupTaint, Pass pass) {
    // Too few GPUs may be the template's fault, which shows once other nodes have as few.
    if (!underStartupTaint && (works || (!hasStarted && node.ready() && node.shape().gpus() > 0))) {
      report(node, group, pass);
    }
    if (!works || underStartupTaint) {
      return NodeView.Phase.UNHEALTHY;
    } else if (!hasStarted) {
      hasStarted = true;
      group.nodeArrived(node, seenStarting, pass.now());
    }
    return NodeView.Phase.READY;
  }

  private void report(Node node, ManagedGroup group, Pass pass) {
    if (node.gpusUnknown()) {
      return;
    }
    group
        .template()
        .observe(
            new NodeObservation(
                node,
                seenStarting ? Optional.of(firstTaints) : Optional.empty(),
                missedRequirement),
            group.options(),
            pass.now());
  }

  private boolean hasItsGpus(NodeShape node, Optional<NodeShape> expected, boolean declared) {
    int gpus = GpuResources.cardsOn(node);
    mostGpus = Math.max(mostGpus, gpus);
    // Nodes whose GPUs are renamed teach that none is expected. One that has none under any name
    // must not pass for that, or it would go on confirming the lesson by itself.
    return gpus >= Math.max(declared ? 1 : 0, expected.map(NodeShape::gpus).orElse(mostGpus))
        || GpuResources.areRenamedOn(node);
  }

  /**
   * What the node has yet to do to count as started. A taint that the template lacks counts as a
   * startup taint only while the node has no workload pods.
   */
  private static Optional<String> unfinishedStart(
      Node node, boolean works, Optional<NodeShape> expected, TemplateSettings taints) {
    if (!works) {
      return Optional.of("did not become ready with its GPUs");
    }
    Predicate<Taint> isUndeclared =
        taint ->
            taint.effect() != Taint.Effect.PREFER_NO_SCHEDULE
                && !taint.key().equals(Taint.OWN_KEY)
                && !taints.isStatus(taint)
                && expected.filter(template -> !template.taints().contains(taint)).isPresent()
                && Evictions.isDrained(node);
    return node.shape().taints().stream()
        .filter(isUndeclared.or(taints::isStartup))
        .findFirst()
        .map(taint -> "did not lose its taint " + taint);
  }

  private static Instant deadline(Node node, ManagedGroup group) {
    return node.createdAt().plus(group.options().provisionTimeout());
  }
}
