package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.math.LongMath;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Amounts of a node's or a pod's resources, GPUs aside: those are counted per device, see {@link
 * GpuRequest}. Immutable.
 */
public final class Resources {
  /** Nothing of any resource. */
  public static final Resources NONE = new Resources(0, 0, ImmutableSortedMap.of());

  private static final long MIB = 1L << 20;

  private final long cpuMillis;
  private final long memoryBytes;
  private final ImmutableSortedMap<String, Long> extended;

  private Resources(long cpuMillis, long memoryBytes, ImmutableSortedMap<String, Long> extended) {
    checkArgument(cpuMillis >= 0, "CPU must not be negative: %s", cpuMillis);
    checkArgument(memoryBytes >= 0, "memory must not be negative: %s", memoryBytes);
    this.cpuMillis = cpuMillis;
    this.memoryBytes = memoryBytes;
    this.extended = extended;
  }

  /** CPU in thousandths of a core and memory in bytes. */
  public static Resources of(long cpuMillis, long memoryBytes) {
    return new Resources(cpuMillis, memoryBytes, ImmutableSortedMap.of());
  }

  /** CPU in thousandths of a core and memory in MiB. */
  public static Resources ofMib(long cpuMillis, long memoryMib) {
    return of(cpuMillis, Math.multiplyExact(memoryMib, MIB));
  }

  /** A copy with {@code amount} of a named resource, such as {@code ephemeral-storage}. */
  public Resources with(String name, long amount) {
    checkArgument(amount >= 0, "%s must not be negative: %s", name, amount);
    SortedMap<String, Long> changed = new TreeMap<>(extended);
    if (amount == 0) {
      changed.remove(name);
    } else {
      changed.put(name, amount);
    }
    return new Resources(cpuMillis, memoryBytes, ImmutableSortedMap.copyOfSorted(changed));
  }

  /** The sum, which saturates instead of overflowing. */
  public Resources plus(Resources other) {
    Resources sum =
        new Resources(
            LongMath.saturatedAdd(cpuMillis, other.cpuMillis),
            LongMath.saturatedAdd(memoryBytes, other.memoryBytes),
            extended);
    for (Map.Entry<String, Long> named : other.extended.entrySet()) {
      String name = named.getKey();
      sum = sum.with(name, LongMath.saturatedAdd(amountOf(name), named.getValue()));
    }
    return sum;
  }

  /** What is left after {@code other} is taken. No amount falls below zero. */
  public Resources minus(Resources other) {
    Resources left =
        new Resources(
            Math.max(0, cpuMillis - other.cpuMillis),
            Math.max(0, memoryBytes - other.memoryBytes),
            extended);
    for (String name : other.extended.keySet()) {
      left = left.with(name, Math.max(0, amountOf(name) - other.amountOf(name)));
    }
    return left;
  }

  public long cpuMillis() {
    return cpuMillis;
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  /** The named resources whose amount is above zero. */
  public ImmutableSortedMap<String, Long> extended() {
    return extended;
  }

  /** The amount of a named resource; 0 if it is absent. */
  public long amountOf(String name) {
    Long amount = extended.get(name);
    return amount == null ? 0 : amount;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Resources that
        && cpuMillis == that.cpuMillis
        && memoryBytes == that.memoryBytes
        && extended.equals(that.extended);
  }

  @Override
  public int hashCode() {
    return Objects.hash(cpuMillis, memoryBytes, extended);
  }

  @Override
  public String toString() {
    return cpuMillis
        + "m CPU, "
        + memoryBytes / MIB
        + " MiB"
        + (extended.isEmpty() ? "" : ", " + extended);
  }
}
