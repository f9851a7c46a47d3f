package io.nodekeel.api.internal.device;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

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

  /** The attributes that name the card which a device is, or is a part of. */
  private static final ImmutableList<String> PCI_ADDRESSES =
      ImmutableList.of("parentPciAddr", "resource.kubernetes.io/pciBusID", "pciAddr");

  public static final String NVIDIA_DRIVER = "gpu.nvidia.com";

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
    return isGpuDriver(device.driver()) && !isPartition(device) && !typeOf(device).equals("vfio");
  }

  /** Whether it is a part of a GPU, such as a MIG instance. */
  public static boolean isPartition(Device device) {
    String type = typeOf(device);
    return isGpuDriver(device.driver())
        && (type.equals("mig") || type.equals("vf") || type.contains("partition"));
  }

  /** Empty if it has none. */
  public static String typeOf(Device device) {
    return Objects.toString(
        device
            .attributes()
            .getOrDefault("type", device.attributes().get(device.driver() + "/type")),
        "");
  }

  /** The same for all devices that are one card, or parts of it. */
  public static List<Object> cardOf(Device device) {
    Object id =
        PCI_ADDRESSES.stream()
            .map(device.attributes()::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseGet(
                () ->
                    device.counters().isEmpty()
                        ? device.attributes().getOrDefault("parentUUID", device.name())
                        : device.counters().get(0).set());
    return List.of(device.driver(), id);
  }

  public static boolean isFailure(Taint taint) {
    return FAILURES.contains(taint.key());
  }

  /** The cards that work and can be had whole. While one is in use, its twin is not listed. */
  public static Set<List<Object>> wholeCards(List<Device> devices) {
    return cards(devices, device -> !isPartition(device));
  }

  /** The cards that work, in whatever form they are offered. */
  public static Set<List<Object>> cards(List<Device> devices) {
    return cards(devices, device -> true);
  }

  /** The GPUs that a node's shape counts. */
  public static int count(List<Device> devices) {
    return wholeCards(devices).size();
  }

  public static boolean includeGpus(List<Device> devices) {
    return devices.stream().anyMatch(device -> isGpuDriver(device.driver()));
  }

  private static Set<List<Object>> cards(List<Device> devices, Predicate<Device> counts) {
    Set<List<Object>> cards = new LinkedHashSet<>();
    devices.stream()
        .filter(device -> isGpuDriver(device.driver()))
        .filter(counts)
        .forEach(device -> cards.add(cardOf(device)));
    devices.stream()
        .filter(device -> device.taints().stream().anyMatch(GpuDevices::isFailure))
        .forEach(device -> cards.remove(cardOf(device)));
    return cards;
  }
}
