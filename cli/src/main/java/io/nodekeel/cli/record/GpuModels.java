package io.nodekeel.cli.record;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.internal.gpu.GpuModelLabels;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The labels by which clusters name a GPU model. A workload has one name for each model. */
final class GpuModels {
  static final ImmutableList<String> LABELS = GpuModelLabels.KEYS;

  private GpuModels() {}

  static Optional<String> of(Map<String, String> labels) {
    return GpuModelLabels.valuesIn(labels).findFirst();
  }

  /** The models that a pod names, under any of the labels. */
  static ImmutableSet<String> askedBy(PodSpec spec) {
    Stream<String> byAffinity =
        Optional.ofNullable(spec.getAffinity())
            .map(Affinity::getNodeAffinity)
            .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
            .stream()
            .flatMap(required -> required.getNodeSelectorTerms().stream())
            .flatMap(term -> term.getMatchExpressions().stream())
            .filter(each -> LABELS.contains(each.getKey()) && "In".equals(each.getOperator()))
            .flatMap(each -> each.getValues().stream());
    // Older API servers let an affinity hold what no label can.
    return Stream.concat(of(spec.getNodeSelector()).stream(), byAffinity)
        .filter(model -> model.matches("[\\w.-]+"))
        .collect(toImmutableSet());
  }
}
