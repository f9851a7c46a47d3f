package io.nodekeel.kubernetes.internal.constraints;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.kubernetes.internal.Copies;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * The scheduling constraints in a pod's own spec. The replicas of a workload share one instance.
 *
 * @param queries what the tags in the shape's rules stand for
 * @param gpuCharge what its queue is charged for the GPUs; empty if that follows from the shape
 */
public record PodConstraints(
    PodShape shape, ImmutableList<PodQuery> queries, OptionalDouble gpuCharge) {

  public static final PodConstraints NONE = of(PodShape.of(Resources.NONE, GpuRequest.NONE));

  static PodConstraints of(PodShape shape) {
    return new PodConstraints(shape, ImmutableList.of(), OptionalDouble.empty());
  }

  /** The resources, ports, tolerations and node affinity of a spec, without inter-pod rules. */
  static PodShape shapeOf(PodSpec spec, PodStatus status) {
    ResourceAmounts amounts = PodRequests.amounts(spec, status);
    PodShape shape =
        PodShape.of(
                amounts.resources(),
                GpuRequest.whole(amounts.gpus()).ofResource(amounts.gpuResource()))
            .withHostPorts(PodRequests.hostPorts(spec));
    List<Volume> disks = InTreeVolumes.of(spec);
    shape = disks.isEmpty() ? shape : shape.withVolumes(disks);
    List<Toleration> tolerations = new ArrayList<>();
    for (var toleration : spec.getTolerations()) {
      String key = nullToEmpty(toleration.getKey());
      Toleration read;
      switch (nullToEmpty(toleration.getOperator())) {
        case "", "Equal" -> read = Toleration.equal(key, nullToEmpty(toleration.getValue()));
        case "Exists" -> read = key.isEmpty() ? Toleration.ALL : Toleration.exists(key);
        default -> {
          shape =
              shape.withUnevaluatedConstraint(
                  "a toleration with the operator " + toleration.getOperator());
          continue;
        }
      }
      tolerations.add(
          isNullOrEmpty(toleration.getEffect())
              ? read
              : read.withEffect(Taint.Effect.parse(toleration.getEffect())));
    }
    return shape.withTolerations(tolerations).withSelector(Selectors.nodesFor(spec));
  }

  /** {@code withSpread} is false for a scheduler that does not evaluate topology spread. */
  public static PodConstraints read(
      PodSpec spec, PodStatus status, boolean withSpread, ParseContext context) {
    PodShape shape = shapeOf(spec, status);
    InterPodAffinity interPod = new InterPodAffinity(context.namespace(), context.labels());
    interPod.readAffinity(spec.getAffinity());
    if (withSpread && !spec.getTopologySpreadConstraints().isEmpty()) {
      interPod.readSpread(spec.getTopologySpreadConstraints(), shape.selector());
      shape = shape.withSelector(shape.selector().and(NodeSelector.allOf(interPod.nodeLabels)));
    }
    return new PodConstraints(
        interPod.rules.isEmpty() ? shape : shape.withNeighborRules(interPod.rules),
        ImmutableList.copyOf(interPod.queries),
        OptionalDouble.empty());
  }

  /** The constraints of a DaemonSet's pod template, of whose affinity only anti-affinity counts. */
  public static PodConstraints ofDaemon(
      PodSpec spec, String namespace, Map<String, String> labels) {
    PodShape shape = shapeOf(spec, new PodStatus());
    InterPodAffinity interPod = new InterPodAffinity(namespace, labels);
    interPod.readAntiAffinity(spec.getAffinity());
    return new PodConstraints(
        shape.withNeighborRules(interPod.rules),
        ImmutableList.copyOf(interPod.queries),
        OptionalDouble.empty());
  }

  public PodConstraints withShape(PodShape shape) {
    return new PodConstraints(shape, queries, gpuCharge);
  }

  /** A copy without node affinity, which differs on every node for a DaemonSet's pods. */
  public PodConstraints onAnyNode() {
    return withShape(shape.withSelector(NodeSelector.ANY));
  }

  public PodConstraints withGpus(GpuRequest gpus, OptionalDouble charge) {
    return new PodConstraints(Copies.withGpus(shape, gpus), queries, charge);
  }
}
