package io.nodekeel.api.internal.gpu;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.NodeLabels;
import java.util.Map;
import java.util.stream.Stream;

/** The labels by which clouds and NVIDIA's tools name a node's GPU model. */
public final class GpuModelLabels {
  /** In order of preference. */
  public static final ImmutableList<String> KEYS =
      ImmutableList.of(
          NodeLabels.GPU_MODEL,
          "nvidia.com/gpu.product",
          "cloud.google.com/gke-accelerator",
          "k8s.amazonaws.com/accelerator",
          "nebius.com/gpu-name");

  private GpuModelLabels() {}

  /** The model under each of those labels that is present. */
  public static Stream<String> valuesIn(Map<String, String> labels) {
    return KEYS.stream()
        .flatMap(key -> Stream.ofNullable(labels.get(key)))
        .filter(model -> !model.isEmpty());
  }
}
