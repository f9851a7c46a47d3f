package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.constraints.ResourceAmounts;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.scheduling.resources.ResourceLists;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a node.
 *
 * @param protection why it must stay
 */
public record NodeInfo(
    String name,
    String uid,
    String providerId,
    NodeShape shape,
    Instant createdAt,
    boolean ready,
    boolean cordoned,
    boolean deletionDelayed,
    boolean excludedFromLoadBalancers,
    boolean replacementRequested,
    ImmutableList<NodeCondition> conditions,
    @Nullable String protection)
    implements ObjectInfo {
  /** Not a real label: it marks a node in MIG mode with its strategy. */
  public static final String MIG = "nodekeel.io/mig";

  /** The most that a shape takes. Only extreme time slicing reaches it. */
  public static final int MAX_GPUS = 4096;

  private static final long MIB = 1 << 20;

  static NodeInfo read(Node node, ParseContext context) {
    NodeSpec spec = requireNonNullElse(node.getSpec(), new NodeSpec());
    NodeStatus status = requireNonNullElse(node.getStatus(), new NodeStatus());
    return new NodeInfo(
        context.share(context.key()),
        context.uid(),
        nullToEmpty(spec.getProviderID()),
        shape(spec, status, context),
        context.createdAt(),
        NodeConditions.isReady(status),
        Boolean.TRUE.equals(spec.getUnschedulable()),
        context.annotations().keySet().stream()
            .anyMatch(key -> key.startsWith(Annotations.DELAY_DELETION_PREFIX)),
        LoadBalancerMarks.hasOwnLabel(context.labels())
            || spec.getTaints().stream().anyMatch(LoadBalancerMarks::isOwn),
        isReplacementRequested(context),
        NodeConditions.all(status, context),
        Stream.of(Annotations.SCALE_DOWN_DISABLED, Annotations.DO_NOT_DISRUPT)
            .filter(key -> context.annotation(key).equals("true"))
            .map(key -> "it is annotated " + key + "=true")
            .findFirst()
            .orElse(null));
  }

  /** A ready node without resources, to stand in for one that is not known. */
  public static NodeInfo placeholder(String name) {
    NodeShape shape = NodeShape.builder(Resources.NONE).build();
    return new NodeInfo(
        name,
        "",
        "",
        shape,
        Instant.EPOCH,
        true,
        false,
        false,
        false,
        false,
        ImmutableList.of(),
        null);
  }

  /** A malformed node offers nothing and is never removed. */
  static NodeInfo unreadable(GenericKubernetesResource object, String flaw, ParseContext context) {
    Object providerId = object.get("spec", "providerID");
    NodeShape shape = NodeShape.builder(Resources.NONE).maxPods(0).labels(context.labels()).build();
    return new NodeInfo(
        context.key(),
        context.uid(),
        Objects.toString(providerId, ""),
        shape,
        Instant.EPOCH,
        false,
        true,
        false,
        false,
        false,
        ImmutableList.of(),
        "it is malformed: " + flaw);
  }

  @Override
  public List<String> indexKeys() {
    return providerId.isEmpty() ? List.of() : List.of(providerId);
  }

  private static boolean isReplacementRequested(ParseContext context) {
    String value = context.annotation(Annotations.REPLACE);
    if (!List.of("", "true", "false").contains(value)) {
      context.warn(
          "InvalidAnnotation",
          "The node is not replaced: "
              + Annotations.isNot(Annotations.REPLACE, value, "true or false")
              + ".");
    }
    return value.equals("true");
  }

  private static NodeShape shape(NodeSpec spec, NodeStatus status, ParseContext context) {
    ResourceAmounts offered =
        ResourceAmounts.of(
            status.getAllocatable().isEmpty() ? status.getCapacity() : status.getAllocatable());
    Resources resources = context.share(offered.resources());
    NodeShape.Builder shape =
        NodeShape.builder(resources)
            .gpus(Math.min(offered.gpus(), MAX_GPUS))
            .gpuResource(offered.gpuResource())
            .gpuMemoryMib(gpuMemoryMib(context))
            .labels(LoadBalancerMarks.withoutOwnLabel(context.labels()))
            .label(NodeLabels.NAME, context.share(context.key()))
            .taints(taints(spec, status, context));
    if (offered.has("pods")) {
      shape.maxPods(Ints.saturatedCast(offered.whole("pods")));
    }
    String migEnabled = context.label(io.nodekeel.scheduling.constants.NodeLabels.MIG_ENABLED);
    if (migEnabled.isEmpty()
        ? resources.extended().keySet().stream().anyMatch(ResourceLists::isMigResource)
        : migEnabled.equals("true")) {
      shape.label(MIG, context.label(io.nodekeel.scheduling.constants.NodeLabels.MIG_STRATEGY));
    }
    return shape.build();
  }

  private static List<Taint> taints(NodeSpec spec, NodeStatus status, ParseContext context) {
    List<Taint> written =
        spec.getTaints().stream()
            .filter(taint -> !LoadBalancerMarks.isOwn(taint))
            .map(
                taint ->
                    new Taint(
                        taint.getKey(),
                        nullToEmpty(taint.getValue()),
                        Taint.Effect.parse(nullToEmpty(taint.getEffect()))))
            .toList();
    return Stream.concat(
            written.stream(), NodeConditions.taints(status).filter(due -> !written.contains(due)))
        .map(context::share)
        .toList();
  }

  private static long gpuMemoryMib(ParseContext context) {
    Long stated =
        Longs.tryParse(context.label(io.nodekeel.scheduling.constants.NodeLabels.GPU_MEMORY));
    if (stated == null || stated < 0) {
      return 0;
    }
    // Some versions of the GPU feature discovery write bytes.
    return stated >= MIB ? stated / MIB : stated;
  }
}
