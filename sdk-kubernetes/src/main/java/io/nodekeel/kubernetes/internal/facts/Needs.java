package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What a pod's own spec says of where it fits. The replicas of a workload share one.
 *
 * @param queries what the tags in the shape's rules stand for
 * @param gpuCharge what KAI charges for the GPUs; empty if that follows from the shape
 */
public record Needs(PodShape shape, ImmutableList<PodQuery> queries, OptionalDouble gpuCharge) {
  private static final String VOLCANO_GROUP = "scheduling.k8s.io/group-name";
  private static final String COSCHEDULING_GROUP = "scheduling.x-k8s.io/pod-group";

  /** Those of a pod that cannot be read. */
  static final Needs UNKNOWN = of(PodShape.of(Resources.NONE, GpuRequest.NONE));

  static Needs of(PodShape shape) {
    return new Needs(shape, ImmutableList.of(), OptionalDouble.empty());
  }

  /** The room and the nodes that a spec asks for, without regard to other pods. */
  static PodShape shapeOf(PodSpec spec, PodStatus status) {
    Amounts amounts = PodRequests.amounts(spec, status);
    PodShape shape =
        PodShape.of(
                amounts.resources(),
                GpuRequest.whole(amounts.gpus()).ofResource(amounts.gpuResource()))
            .withHostPorts(PodRequests.hostPorts(spec));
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

  static Needs read(PodSpec spec, PodStatus status, boolean byKai, Reading reading) {
    PodShape shape = shapeOf(spec, status);
    Neighbors neighbors = new Neighbors(reading.namespace(), reading.labels());
    neighbors.readAffinity(spec.getAffinity());
    // KAI does not evaluate topology spread.
    if (!byKai && !spec.getTopologySpreadConstraints().isEmpty()) {
      neighbors.readSpread(spec.getTopologySpreadConstraints(), shape.selector());
      shape = shape.withSelector(shape.selector().and(NodeSelector.allOf(neighbors.nodeLabels)));
    }
    if (!byKai && isInForeignGang(spec, reading)) {
      shape =
          shape.withUnevaluatedConstraint(
              "a pod group of the scheduler "
                  + requireNonNullElse(spec.getSchedulerName(), "default-scheduler"));
    }
    return new Needs(
        neighbors.rules.isEmpty() ? shape : shape.withNeighborRules(neighbors.rules),
        ImmutableList.copyOf(neighbors.queries),
        OptionalDouble.empty());
  }

  private static boolean isInForeignGang(PodSpec spec, Reading reading) {
    boolean byDefaultScheduler =
        isNullOrEmpty(spec.getSchedulerName())
            || spec.getSchedulerName().equals("default-scheduler");
    return !reading.label(COSCHEDULING_GROUP).isEmpty()
        || (!byDefaultScheduler
            && !(reading.annotation(VOLCANO_GROUP)
                    + reading.annotation(KaiAnnotations.POD_GROUP_NAME))
                .isEmpty());
  }

  /** Without the choice of nodes, which for a DaemonSet's pods differs on every node. */
  Needs onAnyNode() {
    return new Needs(shape.withSelector(NodeSelector.ANY), queries, gpuCharge);
  }

  Needs withGpus(GpuRequest gpus, OptionalDouble charge) {
    return new Needs(withGpus(shape, gpus), queries, charge);
  }

  public static PodShape withGpus(PodShape shape, GpuRequest gpus) {
    PodShape copy =
        PodShape.of(shape.requests(), gpus)
            .withSelector(shape.selector())
            .withTolerations(shape.tolerations())
            .withHostPorts(shape.hostPorts())
            .withTags(shape.tags())
            .withNeighborRules(shape.neighborRules());
    return shape.unevaluatedConstraint().map(copy::withUnevaluatedConstraint).orElse(copy);
  }
}
