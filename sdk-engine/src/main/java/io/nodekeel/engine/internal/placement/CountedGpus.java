package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Gives devices to a template that says no more than that it offers so many GPUs through DRA. */
public final class CountedGpus {

  private static final Pattern NVIDIA_MODEL =
      Pattern.compile("(?i)(nvidia|rtx|(gb|gh|[abhlptv])\\d).*");

  private CountedGpus() {}

  static NodeShape asDevices(NodeShape shape) {
    return shape.gpus() == 0
            || !shape.gpuResource().equals(GpuRequest.DRA)
            || GpuDevices.includeGpus(shape.devices())
        ? shape
        : shape.toBuilder()
            .devices(
                ImmutableList.copyOf(
                    Iterables.concat(shape.devices(), devices(shape, shape.gpus()))))
            .build();
  }

  /** So many of the template's GPUs. Their type and memory are all that a selector can go by. */
  public static List<Device> devices(NodeShape shape, int count) {
    boolean nvidia =
        NVIDIA_MODEL.matcher(shape.labels().getOrDefault(NodeLabels.GPU_MODEL, "")).matches();
    Device.Builder gpu =
        Device.builder(nvidia ? GpuDevices.NVIDIA_DRIVER : GpuDevices.UNKNOWN_DRIVER, "")
            .attribute("type", "gpu");
    if (shape.gpuMemoryMib() > 0) {
      gpu.capacity("memory", LongMath.saturatedMultiply(shape.gpuMemoryMib(), 1 << 20));
    }
    return IntStream.range(0, count).mapToObj(i -> gpu.name("counted-" + i).build()).toList();
  }
}
