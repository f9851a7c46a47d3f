package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a node offers to pods. It describes real nodes and a group's template alike. Immutable. */
public final class NodeShape {
  private static final int MAX_GPUS = 4096;

  private final Resources allocatable;
  private final int maxPods;
  private final int gpus;
  private final long gpuMemoryMib;
  private final String gpuResource;
  private final ImmutableList<HostPort> takenPorts;
  private final ImmutableMap<String, String> labels;
  private final ImmutableList<Taint> taints;
  private final ImmutableList<Device> devices;
  private final ImmutableList<DeviceAllocation> takenDevices;
  private final ImmutableSortedMap<String, Integer> volumeLimits;
  private final ImmutableList<Volume> takenVolumes;

  private NodeShape(Builder builder) {
    allocatable = builder.allocatable;
    maxPods = builder.maxPods;
    gpus = builder.gpus;
    gpuMemoryMib = builder.gpuMemoryMib;
    gpuResource = builder.gpuResource;
    takenPorts = builder.takenPorts;
    labels = ImmutableMap.copyOf(builder.labels);
    taints = builder.taints;
    devices = builder.devices;
    takenDevices = builder.takenDevices;
    volumeLimits = builder.volumeLimits;
    takenVolumes = builder.takenVolumes;
  }

  /** Starts a shape with room for 110 pods and no GPUs, labels or taints. */
  public static Builder builder(Resources allocatable) {
    return new Builder(allocatable);
  }

  public Builder toBuilder() {
    Builder builder = new Builder(allocatable);
    builder.devices = devices;
    builder.takenDevices = takenDevices;
    builder.volumeLimits = volumeLimits;
    builder.takenVolumes = takenVolumes;
    return builder
        .gpuResource(gpuResource)
        .takenPorts(takenPorts)
        .maxPods(maxPods)
        .gpus(gpus)
        .gpuMemoryMib(gpuMemoryMib)
        .labels(labels)
        .taints(taints);
  }

  public Resources allocatable() {
    return allocatable;
  }

  public int maxPods() {
    return maxPods;
  }

  /** The number of devices that the node advertises. */
  public int gpus() {
    return gpus;
  }

  /** The memory of one device; 0 if unknown. */
  public long gpuMemoryMib() {
    return gpuMemoryMib;
  }

  /** How pods ask for its GPUs: a resource name, or {@link GpuRequest#DRA}. */
  public String gpuResource() {
    return gpuResource;
  }

  /** In a template, the host ports that DaemonSets will take. */
  public ImmutableList<HostPort> takenPorts() {
    return takenPorts;
  }

  public ImmutableMap<String, String> labels() {
    return labels;
  }

  public ImmutableList<Taint> taints() {
    return taints;
  }

  /** What it offers through Dynamic Resource Allocation, in the order in which they are tried. */
  public ImmutableList<Device> devices() {
    return devices;
  }

  /** The devices that are in use besides those of its pods. In a template, those of DaemonSets. */
  public ImmutableList<DeviceAllocation> takenDevices() {
    return takenDevices;
  }

  /** How many volumes each CSI driver can attach. A driver that is not here has no limit. */
  public ImmutableSortedMap<String, Integer> volumeLimits() {
    return volumeLimits;
  }

  /** The volumes that are attached besides those of its pods. */
  public ImmutableList<Volume> takenVolumes() {
    return takenVolumes;
  }

  /** Whether the labels and taints let such a pod on. Says nothing about room. */
  public boolean admits(PodShape pod) {
    for (int i = 0; i < taints.size(); i++) {
      if (!pod.tolerates(taints.get(i))) {
        return false;
      }
    }
    return pod.selector().matches(labels);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof NodeShape that
            && allocatable.equals(that.allocatable)
            && maxPods == that.maxPods
            && gpus == that.gpus
            && gpuMemoryMib == that.gpuMemoryMib
            && gpuResource.equals(that.gpuResource)
            && takenPorts.equals(that.takenPorts)
            && labels.equals(that.labels)
            && taints.equals(that.taints)
            && devices.equals(that.devices)
            && takenDevices.equals(that.takenDevices)
            && volumeLimits.equals(that.volumeLimits)
            && takenVolumes.equals(that.takenVolumes));
  }

  @Override
  public int hashCode() {
    return Objects.hash(allocatable, maxPods, gpus, gpuMemoryMib, labels);
  }

  @Override
  public String toString() {
    return allocatable + (gpus == 0 ? "" : ", " + GpuRequest.whole(gpus));
  }

  /** Builds a {@link NodeShape}. Not thread-safe. */
  public static final class Builder {
    private Resources allocatable;
    private int maxPods = 110;
    private String gpuResource = GpuRequest.NVIDIA;
    private ImmutableList<HostPort> takenPorts = ImmutableList.of();
    private int gpus;
    private long gpuMemoryMib;
    private final Map<String, String> labels = new LinkedHashMap<>();
    private ImmutableList<Taint> taints = ImmutableList.of();
    private ImmutableList<Device> devices = ImmutableList.of();
    private ImmutableList<DeviceAllocation> takenDevices = ImmutableList.of();
    private ImmutableSortedMap<String, Integer> volumeLimits = ImmutableSortedMap.of();
    private ImmutableList<Volume> takenVolumes = ImmutableList.of();

    private Builder(Resources allocatable) {
      this.allocatable = requireNonNull(allocatable);
    }

    public Builder allocatable(Resources allocatable) {
      this.allocatable = requireNonNull(allocatable);
      return this;
    }

    public Builder maxPods(int maxPods) {
      checkArgument(maxPods >= 0, "the number of pods must not be negative: %s", maxPods);
      this.maxPods = maxPods;
      return this;
    }

    /** From 0 to 4,096. */
    public Builder gpus(int gpus) {
      checkArgument(
          gpus >= 0 && gpus <= MAX_GPUS, "a node has 0 to %s GPUs, not %s", MAX_GPUS, gpus);
      this.gpus = gpus;
      return this;
    }

    public Builder gpuMemoryMib(long gpuMemoryMib) {
      checkArgument(gpuMemoryMib >= 0, "GPU memory must not be negative: %s", gpuMemoryMib);
      this.gpuMemoryMib = gpuMemoryMib;
      return this;
    }

    /** {@link GpuRequest#NVIDIA} by default. */
    public Builder gpuResource(String name) {
      gpuResource = requireNonNull(name);
      return this;
    }

    public Builder takenPorts(List<HostPort> ports) {
      takenPorts = ImmutableList.copyOf(ports);
      return this;
    }

    /** Adds a label or changes its value. */
    public Builder label(String key, String value) {
      labels.put(key, value);
      return this;
    }

    /** Replaces all labels. */
    public Builder labels(Map<String, String> replacement) {
      labels.clear();
      labels.putAll(replacement);
      return this;
    }

    /** Replaces all taints. */
    public Builder taints(List<Taint> taints) {
      this.taints = ImmutableList.copyOf(taints);
      return this;
    }

    /**
     * Replaces all devices, whose ids must differ. If they include the node's GPUs, also set {@link
     * #gpus} to the number of whole ones, and {@link #gpuResource} to {@link GpuRequest#DRA}.
     */
    public Builder devices(List<Device> devices) {
      Set<String> ids = new HashSet<>();
      devices.forEach(
          device -> checkArgument(ids.add(device.id()), "two devices are called %s", device));
      this.devices = ImmutableList.copyOf(devices);
      return this;
    }

    public Builder takenDevices(List<DeviceAllocation> allocations) {
      takenDevices = ImmutableList.copyOf(allocations);
      return this;
    }

    /** Replaces all limits. */
    public Builder volumeLimits(Map<String, Integer> byDriver) {
      byDriver.forEach(
          (driver, limit) ->
              checkArgument(limit >= 0, "the volume limit of %s is negative: %s", driver, limit));
      volumeLimits = ImmutableSortedMap.copyOf(byDriver);
      return this;
    }

    public Builder takenVolumes(List<Volume> volumes) {
      takenVolumes = ImmutableList.copyOf(volumes);
      return this;
    }

    public NodeShape build() {
      return new NodeShape(this);
    }
  }
}
