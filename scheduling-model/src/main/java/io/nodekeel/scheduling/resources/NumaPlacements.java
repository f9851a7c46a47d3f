package io.nodekeel.scheduling.resources;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.binding.NumaZonePlacement;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads and writes the pod annotations that say in which NUMA zones a pod's resources are. */
public final class NumaPlacements {
  private NumaPlacements() {}

  /**
   * The placement that the scheduler expected; empty if there is none.
   *
   * @throws IllegalArgumentException if the annotation is malformed
   */
  public static ImmutableList<NumaZonePlacement> predicted(Pod pod) {
    return read(pod, KaiAnnotations.NUMA_PLACEMENT_PREDICTED);
  }

  /**
   * The placement that the kubelet made; empty if there is none.
   *
   * @throws IllegalArgumentException if the annotation is malformed
   */
  public static ImmutableList<NumaZonePlacement> observed(Pod pod) {
    return read(pod, KaiAnnotations.NUMA_PLACEMENT_OBSERVED);
  }

  /** The value of either annotation for a placement. */
  public static String toAnnotation(List<NumaZonePlacement> zones) {
    return Json.write(zones);
  }

  private static ImmutableList<NumaZonePlacement> read(Pod pod, String key) {
    String text = Fields.annotation(pod, key).orElse("");
    if (text.isEmpty() || text.equals("null")) {
      return ImmutableList.of();
    }
    try {
      NumaZonePlacement[] zones = Json.read(text, NumaZonePlacement[].class);
      checkArgument(Stream.of(zones).allMatch(Objects::nonNull), "a zone is null");
      return ImmutableList.copyOf(zones);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the annotation " + key + " is not a JSON list of zones: " + e.getMessage(), e);
    }
  }
}
