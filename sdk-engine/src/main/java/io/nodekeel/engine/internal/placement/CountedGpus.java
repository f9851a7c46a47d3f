package io.nodekeel.engine.internal.placement;

import com.google.common.math.LongMath;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.ArrayList;
import java.util.List;

/** Gives devices to a template that says no more than that it offers so many GPUs through DRA. */
final class CountedGpus {

  private CountedGpus() {}

  /** Their type and memory are all that a selector can go by. */
  static NodeShape asDevices(NodeShape shape) {
    if (shape.gpus() == 0
        || !shape.gpuResource().equals(GpuRequest.DRA)
        || shape.devices().stream().anyMatch(GpuDevices::isWhole)) {
      return shape;
    }
    List<Device> devices = new ArrayList<>(shape.devices());
    for (int i = 0; i < shape.gpus(); i++) {
      Device.Builder gpu =
          Device.builder(GpuDevices.UNKNOWN_DRIVER, "gpu-" + i).attribute("type", "gpu");
      if (shape.gpuMemoryMib() > 0) {
        gpu.capacity("memory", LongMath.saturatedMultiply(shape.gpuMemoryMib(), 1 << 20));
      }
      devices.add(gpu.build());
    }
    return shape.toBuilder().devices(devices).build();
  }
}
