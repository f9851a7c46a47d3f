package io.nodekeel.scheduling.resources;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.internal.NvFractionKey;
import io.nodekeel.scheduling.internal.Quantities;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Reads how a pod asks for GPUs.
 *
 * <p>The getters are empty for an absent annotation and throw {@link IllegalArgumentException},
 * naming the annotation, for a malformed one. They check no range: validation does that.
 */
public final class GpuRequests {
  private GpuRequests() {}

  /**
   * Whether the pod asks for whole or shared NVIDIA GPUs. DRA claims and MIG instances do not
   * count.
   */
  public static boolean requestsGpu(Pod pod) {
    return requestsFraction(pod) || requestsWholeGpu(pod);
  }

  /**
   * Whether the pod has {@code gpu-fraction}, {@code gpu-memory} or an NvFractions annotation, even
   * an empty one.
   */
  public static boolean requestsFraction(Pod pod) {
    return Fields.annotations(pod).keySet().stream()
        .anyMatch(
            key ->
                key.equals(KaiAnnotations.GPU_FRACTION)
                    || key.equals(KaiAnnotations.GPU_MEMORY)
                    || NvFractionKey.parse(key).isPresent());
  }

  /**
   * Whether a regular container names {@code nvidia.com/gpu} in its requests or limits, even with
   * 0.
   */
  public static boolean requestsWholeGpu(Pod pod) {
    return Fields.containers(pod).stream()
        .anyMatch(
            container ->
                Fields.requests(container).containsKey(KaiResources.GPU)
                    || Fields.limits(container).containsKey(KaiResources.GPU));
  }

  /** The part of each GPU that the pod asks for through {@code gpu-fraction}. */
  public static OptionalDouble fraction(Pod pod) {
    return Fields.annotation(pod, KaiAnnotations.GPU_FRACTION)
        .map(
            text ->
                OptionalDouble.of(
                    GoNumbers.tryParseDouble(text)
                        .orElseThrow(
                            () -> malformed(KaiAnnotations.GPU_FRACTION, text, "a number"))))
        .orElse(OptionalDouble.empty());
  }

  /** The MiB of each GPU that the pod asks for through {@code gpu-memory}. */
  public static OptionalLong memoryMib(Pod pod) {
    return wholeNumber(pod, KaiAnnotations.GPU_MEMORY);
  }

  /**
   * The GPU memory that each container asks for through NvFractions (API v0.1.4): its request, or
   * else its limit.
   */
  public static ImmutableMap<String, Quantity> containerMemory(Pod pod) {
    Map<String, Quantity> byContainer = new TreeMap<>();
    Fields.annotations(pod)
        .forEach(
            (key, text) ->
                NvFractionKey.parse(key)
                    .ifPresent(
                        parsed -> {
                          Quantity memory = quantity(key, nullToEmpty(text));
                          byContainer.merge(
                              parsed.container(),
                              memory,
                              (earlier, unused) -> parsed.isLimit() ? earlier : memory);
                        }));
    return ImmutableMap.copyOf(byContainer);
  }

  /**
   * On how many GPUs the pod asks for a part: {@code gpu-fraction-num-devices}, or else 1 if it
   * {@linkplain #requestsFraction asks for a part}.
   */
  public static OptionalLong fractionDevices(Pod pod) {
    OptionalLong stated = wholeNumber(pod, KaiAnnotations.GPU_FRACTION_NUM_DEVICES);
    return stated.isEmpty() && requestsFraction(pod) ? OptionalLong.of(1) : stated;
  }

  /** Whether {@link #fractionDevices} is above 1. */
  public static boolean isMultiFraction(Pod pod) {
    return fractionDevices(pod).orElse(0) > 1;
  }

  /**
   * The shared GPUs of a pod as KAI's {@code GetGpuGroups} reports them: none unless it has the
   * label {@code runai-gpu-group}. A pod on several devices lacks that label, so prefer {@link
   * #allGpuGroups}.
   */
  public static ImmutableList<String> gpuGroups(Pod pod) {
    return Fields.labels(pod).containsKey(KaiLabels.GPU_GROUP)
        ? allGpuGroups(pod)
        : ImmutableList.of();
  }

  /** The shared GPUs in either form of label, each once, in the order of the label keys. */
  public static ImmutableList<String> allGpuGroups(Pod pod) {
    return Fields.labels(pod).entrySet().stream()
        .filter(
            label ->
                label.getKey().equals(KaiLabels.GPU_GROUP)
                    || label.getKey().startsWith(KaiLabels.GPU_GROUP_PREFIX))
        .sorted(Map.Entry.comparingByKey())
        .map(label -> nullToEmpty(label.getValue()))
        .distinct()
        .collect(toImmutableList());
  }

  /** The label that ties a pod on several devices to one of its shared GPUs. */
  public static Map.Entry<String, String> multiFractionGroupLabel(String group) {
    return Map.entry(KaiLabels.GPU_GROUP_PREFIX + group, group);
  }

  private static OptionalLong wholeNumber(Pod pod, String key) {
    return Fields.annotation(pod, key)
        .map(
            text ->
                OptionalLong.of(
                    GoNumbers.tryParseLong(text)
                        .orElseThrow(() -> malformed(key, text, "a whole number of 64 bits"))))
        .orElse(OptionalLong.empty());
  }

  private static Quantity quantity(String key, String text) {
    if (Quantities.tryParse(text).isEmpty()) {
      throw malformed(key, text, "a quantity such as 8Gi");
    }
    return new Quantity(text);
  }

  private static IllegalArgumentException malformed(String key, String text, String expected) {
    return new IllegalArgumentException(
        "the annotation " + key + " is \"" + text + "\", which is not " + expected);
  }
}
