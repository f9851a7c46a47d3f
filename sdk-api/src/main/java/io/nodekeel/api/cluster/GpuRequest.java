package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a pod takes of a node's GPUs: the same share of each of some distinct devices. Shares do not
 * add up across devices: three pods of 0.6 need three GPUs. Immutable.
 */
public final class GpuRequest {
  /** One whole device, in the unit of {@link #shareOf}. */
  public static final int WHOLE = 1_000_000_000;

  /** The resource by which GPUs are asked for and offered, unless another is named. */
  public static final String NVIDIA = "nvidia.com/gpu";

  /** Stands for the resource of GPUs that are claimed through dynamic resource allocation. */
  public static final String DRA = "dra";

  /** No GPU. */
  public static final GpuRequest NONE = new GpuRequest(0, 0, 0, NVIDIA);

  private static final int MEMORY_GRAIN_MIB = 100;

  private final int devices;
  private final int share;
  private final long memoryMib;
  private final String resource;

  private GpuRequest(int devices, int share, long memoryMib, String resource) {
    this.resource = resource;
    this.devices = devices;
    this.share = share;
    this.memoryMib = memoryMib;
  }

  /** Devices that the pod has to itself. */
  public static GpuRequest whole(int devices) {
    checkArgument(devices >= 0, "the number of GPUs must not be negative: %s", devices);
    return devices == 0 ? NONE : new GpuRequest(devices, WHOLE, 0, NVIDIA);
  }

  /** A fraction, above 0 and below 1, of one device. */
  public static GpuRequest fraction(double fraction) {
    long share = Math.round(fraction * WHOLE);
    checkArgument(
        share > 0 && share < WHOLE, "a GPU fraction must be between 0 and 1: %s", fraction);
    return new GpuRequest(1, (int) share, 0, NVIDIA);
  }

  /** Some of one device's memory. Fits only nodes whose GPU memory is known. */
  public static GpuRequest memoryMib(long memoryMib) {
    checkArgument(memoryMib > 0, "GPU memory must be above 0: %s", memoryMib);
    return new GpuRequest(1, 0, memoryMib, NVIDIA);
  }

  /** The same share of each of {@code count} devices. */
  public GpuRequest onDevices(int count) {
    checkState(devices > 0, "there is no GPU share to repeat");
    checkArgument(count > 0, "the number of devices must be above 0: %s", count);
    return new GpuRequest(count, share, memoryMib, resource);
  }

  /**
   * The same request for GPUs that nodes offer as this {@linkplain NodeShape#gpuResource resource}.
   */
  public GpuRequest ofResource(String name) {
    return devices == 0 ? NONE : new GpuRequest(devices, share, memoryMib, requireNonNull(name));
  }

  public String resource() {
    return resource;
  }

  /** Whether the share depends on the memory of the device. */
  public boolean isByMemory() {
    return memoryMib > 0;
  }

  /** The number of distinct devices. */
  public int devices() {
    return devices;
  }

  /**
   * How much of each device this takes, where a device is {@link #WHOLE}. The result is above that
   * if the request cannot fit such a device.
   *
   * @param deviceMemoryMib the memory of one device; 0 if unknown. It is shared out in whole
   *     hundreds, as the KAI scheduler does
   */
  public int shareOf(long deviceMemoryMib) {
    if (memoryMib == 0) {
      return share;
    }
    long usable = deviceMemoryMib - deviceMemoryMib % MEMORY_GRAIN_MIB;
    if (memoryMib > usable) {
      return WHOLE + 1;
    }
    return (int) Math.max(1, LongMath.saturatedMultiply(memoryMib, WHOLE) / usable);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GpuRequest that
        && devices == that.devices
        && share == that.share
        && memoryMib == that.memoryMib
        && resource.equals(that.resource);
  }

  @Override
  public int hashCode() {
    return Objects.hash(devices, share, memoryMib, resource);
  }

  @Override
  public String toString() {
    return resource.equals(NVIDIA) ? amount() : amount() + " (" + resource + ")";
  }

  private String amount() {
    if (devices == 0 || share == WHOLE) {
      return devices + (devices == 1 ? " GPU" : " GPUs");
    }
    String part =
        memoryMib > 0
            ? memoryMib + " MiB"
            : BigDecimal.valueOf(share, 9).stripTrailingZeros().toPlainString();
    return part + (devices == 1 ? " of a GPU" : " of each of " + devices + " GPUs");
  }
}
