package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A declared template, corrected by what real nodes have shown.
 *
 * @param shape what a new node will have, before any pod is on it
 * @param overhead what node-bound pods other than its DaemonSets' will take of that
 * @param healthyNodeShape the declared template with the GPUs and taints that a healthy node may
 *     have
 * @param validUntil when some of the evidence stops counting
 */
record CorrectedTemplate(
    Optional<NodeShape> shape,
    Overhead overhead,
    Optional<NodeShape> healthyNodeShape,
    Instant validUntil) {
  /** Short, because someone may have added the taint by hand while the node started. */
  private static final Duration SINGLE_NODE_LATE_TAINT_TTL = Duration.ofMinutes(45);

  static CorrectedTemplate of(
      Optional<NodeShape> declared,
      List<Evidence> newestFirst,
      Set<String> varyingLabels,
      Instant now) {
    if (newestFirst.isEmpty()) {
      return new CorrectedTemplate(declared, Overhead.NONE, declared, Instant.MAX);
    }
    NodeShape base = declared.orElseGet(() -> NodeShape.builder(Resources.NONE).maxPods(0).build());
    ShortfallExpiry expiry = new ShortfallExpiry(now);
    ResourceCorrection amounts = new ResourceCorrection(base, newestFirst, expiry);
    NodeShape.Builder builder = base.toBuilder();
    amounts.applyTo(builder);
    builder.devices(new DeviceCorrection(builder.build(), newestFirst, expiry).devices());
    NodeShape shape =
        builder
            .labels(
                new LabelCorrection(declared, newestFirst, varyingLabels, expiry)
                    .corrected(amounts.gpus()))
            .taints(
                declared.isPresent()
                    ? taints(base, newestFirst, expiry)
                    : commonTaints(newestFirst))
            .build();
    return new CorrectedTemplate(
        Optional.of(shape),
        overhead(shape, newestFirst),
        declared.map(template -> healthyNodeShape(template, newestFirst)),
        expiry.nextExpiry());
  }

  /** Nothing expires here: a working node must not turn unhealthy because time has passed. */
  private static NodeShape healthyNodeShape(NodeShape declared, List<Evidence> nodes) {
    ShortfallExpiry lasting = new ShortfallExpiry(Instant.MIN);
    ResourceCorrection amounts = new ResourceCorrection(declared, nodes, lasting);
    return declared.toBuilder()
        .gpus(
            Ints.min(
                declared.gpus(), amounts.gpus(), amounts.usualGpus().orElse(Integer.MAX_VALUE)))
        .taints(taints(declared, nodes, lasting))
        .build();
  }

  /**
   * Adds the taints that real nodes have. A taint counts only on a node that was seen starting,
   * since on any other it may have been added later.
   */
  private static List<Taint> taints(
      NodeShape declared, List<Evidence> nodes, ShortfallExpiry expiry) {
    Set<Taint> taints = new LinkedHashSet<>(declared.taints());
    for (Taint taint : allTaints(nodes)) {
      Predicate<Evidence> has = node -> node.shape().taints().contains(taint);
      List<Evidence> voters =
          nodes.stream()
              .filter(node -> node.is(Evidence.Trait.WATCHED) || !has.test(node))
              .toList();
      if (!taints.contains(taint)
          && expiry.holds(
              Shortfall.among(voters, has),
              node ->
                  node.is(Evidence.Trait.BORN_TAINTED)
                      ? Shortfall.MAX_TTL
                      : SINGLE_NODE_LATE_TAINT_TTL)) {
        taints.add(taint);
      }
    }
    return List.copyOf(taints);
  }

  private static List<Taint> commonTaints(List<Evidence> nodes) {
    return allTaints(nodes).stream()
        .filter(
            taint ->
                2 * nodes.stream().filter(node -> node.shape().taints().contains(taint)).count()
                    > nodes.size())
        .toList();
  }

  private static List<Taint> allTaints(List<Evidence> nodes) {
    return nodes.stream().flatMap(node -> node.shape().taints().stream()).distinct().toList();
  }

  /**
   * The median overhead. A new node without any is ignored, since its pods may not have started
   * yet.
   */
  private static Overhead overhead(NodeShape shape, List<Evidence> nodes) {
    List<Overhead> votes = new ArrayList<>();
    for (Evidence node : nodes) {
      Overhead beyond = node.overheadBeyondDaemons(shape);
      if (node.is(Evidence.Trait.SETTLED) || !beyond.equals(Overhead.NONE)) {
        votes.add(beyond);
      }
    }
    if (votes.isEmpty()) {
      return Overhead.NONE;
    }
    // With an even count, drop the newest so that it cannot decide the median alone.
    List<Overhead> odd =
        ImmutableList.sortedCopyOf(
            Overhead.BY_SIZE, votes.subList(1 - votes.size() % 2, votes.size()));
    return odd.get(odd.size() / 2);
  }
}
