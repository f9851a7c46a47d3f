package io.nodekeel.api.internal.device;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import java.util.List;

/**
 * Recognizes GPUs among devices, for prices, limits and utilization. What fits never depends on it.
 */
public final class GpuDevices {

  /** The driver of the GPUs that a template only counts. */
  public static final String UNKNOWN_DRIVER = "";

  /** The node label that names an NVLink partition, within which GPUs of several nodes connect. */
  public static final String CLIQUE_LABEL = "nvidia.com/gpu.clique";

  /** The driver of the channels by which pods use such a partition. */
  public static final String NVLINK_DRIVER = "compute-domain.nvidia.com";

  /** The attribute by which a MIG instance names its GPU. */
  public static final String PARENT = "parentUUID";

  /** The taints by which NVIDIA's driver says that a GPU has failed. */
  private static final ImmutableSet<String> FAILURES =
      ImmutableSet.of("gpu.nvidia.com/xid", "gpu.nvidia.com/gpu-lost");

  private GpuDevices() {}

  /** Whether its devices are GPUs or parts of them, as with {@code gpu.nvidia.com}. */
  public static boolean isGpuDriver(String driver) {
    return driver.equals(UNKNOWN_DRIVER)
        || (driver.contains("gpu") && !driver.contains("gpudirect"));
  }

  /** Whether it is a whole GPU, and not a partition of one or its twin for pass-through. */
  public static boolean isWhole(Device device) {
    if (!isGpuDriver(device.driver())) {
      return false;
    }
    Object type =
        device
            .attributes()
            .getOrDefault("type", device.attributes().get(device.driver() + "/type"));
    return !(type instanceof String name)
        || !(name.contains("mig") || name.contains("vf") || name.contains("partition"));
  }

  public static boolean isFailure(Taint taint) {
    return FAILURES.contains(taint.key());
  }

  /** Whether it is one of the GPUs that a node's shape counts: a whole one that has not failed. */
  public static boolean isCounted(Device device) {
    return isWhole(device) && device.taints().stream().noneMatch(GpuDevices::isFailure);
  }

  public static int count(List<Device> devices) {
    return (int) devices.stream().filter(GpuDevices::isCounted).count();
  }
}
