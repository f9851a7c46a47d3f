package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import io.nodekeel.api.internal.Quantities;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A device that a node offers through Dynamic Resource Allocation, as a ResourceSlice lists it.
 * Immutable, and equal by value.
 */
public final class Device {

  /** A semantic version as an attribute's value. Immutable. */
  public record Version(String text) {
    public Version {
      requireNonNull(text);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /**
   * How much a device has of something, and how requests for a share of it are rounded. Immutable.
   *
   * @param defaultRequest what a claim takes that names no amount; null if it takes all
   * @param validValues in ascending order; empty if any amount is valid
   * @param min null if the policy has no range, and then so are {@code max} and {@code step}
   */
  public record Capacity(
      BigDecimal amount,
      @Nullable BigDecimal defaultRequest,
      ImmutableList<BigDecimal> validValues,
      @Nullable BigDecimal min,
      @Nullable BigDecimal max,
      @Nullable BigDecimal step) {
    public Capacity {
      checkArgument(step == null || step.signum() > 0, "a step must be above 0: %s", step);
      amount = Quantities.canonical(amount);
      defaultRequest = defaultRequest == null ? null : Quantities.canonical(defaultRequest);
      validValues = validValues.stream().map(Quantities::canonical).collect(toImmutableList());
      min = min == null ? null : Quantities.canonical(min);
      max = max == null ? null : Quantities.canonical(max);
      step = step == null ? null : Quantities.canonical(step);
    }

    /** An amount without a request policy. */
    public static Capacity of(BigDecimal amount) {
      return new Capacity(amount, null, ImmutableList.of(), null, null, null);
    }
  }

  /**
   * What a partition takes of a counter that it shares with the partitions which overlap it.
   * Immutable.
   *
   * @param set unique among the counter sets of its driver on the node
   * @param total what the counter has while no partition is in use
   */
  public record Counter(String set, String name, BigDecimal amount, BigDecimal total) {
    public Counter {
      requireNonNull(set);
      requireNonNull(name);
      amount = Quantities.canonical(amount);
      total = Quantities.canonical(total);
    }
  }

  private final String driver;
  private final String name;
  private final String id;
  private final ImmutableSortedMap<String, Object> attributes;
  private final ImmutableSortedMap<String, Capacity> capacities;
  private final ImmutableList<Counter> counters;
  private final ImmutableList<Taint> taints;
  private final boolean shareable;
  private final int hash;

  private Device(Builder builder) {
    driver = builder.driver;
    name = builder.name;
    id = driver + "/" + name;
    attributes = ImmutableSortedMap.copyOf(builder.attributes);
    capacities = ImmutableSortedMap.copyOf(builder.capacities);
    counters = builder.counters;
    taints = builder.taints;
    shareable = builder.shareable;
    hash = Objects.hash(id, attributes, capacities, counters, taints, shareable);
  }

  /**
   * Starts a device that one claim has to itself.
   *
   * @param driver such as {@code gpu.nvidia.com}
   * @param name unique among the driver's devices on the node
   */
  public static Builder builder(String driver, String name) {
    return new Builder(driver, name);
  }

  public Builder toBuilder() {
    Builder builder = new Builder(driver, name);
    builder.attributes.putAll(attributes);
    builder.capacities.putAll(capacities);
    return builder.counters(counters).taints(taints).shareable(shareable);
  }

  public String driver() {
    return driver;
  }

  public String name() {
    return name;
  }

  /** The driver and the name, which are unique on a node. */
  public String id() {
    return id;
  }

  /**
   * Each value is a {@code String}, {@code Long}, {@code Boolean} or {@link Version}. A name
   * without a domain is in that of the driver.
   */
  public ImmutableSortedMap<String, Object> attributes() {
    return attributes;
  }

  /** Named as the attributes are. */
  public ImmutableSortedMap<String, Capacity> capacities() {
    return capacities;
  }

  public ImmutableList<Counter> counters() {
    return counters;
  }

  /** A claim must tolerate all of them. */
  public ImmutableList<Taint> taints() {
    return taints;
  }

  /** Whether several claims may have it at once, as far as its capacities reach. */
  public boolean shareable() {
    return shareable;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Device that
            && hash == that.hash
            && driver.equals(that.driver)
            && name.equals(that.name)
            && attributes.equals(that.attributes)
            && capacities.equals(that.capacities)
            && counters.equals(that.counters)
            && taints.equals(that.taints)
            && shareable == that.shareable);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return id;
  }

  /** Builds a {@link Device}. Not thread-safe. */
  public static final class Builder {
    private final String driver;
    private String name;
    private final Map<String, Object> attributes = new HashMap<>();
    private final Map<String, Capacity> capacities = new HashMap<>();
    private ImmutableList<Counter> counters = ImmutableList.of();
    private ImmutableList<Taint> taints = ImmutableList.of();
    private boolean shareable;

    private Builder(String driver, String name) {
      this.driver = requireNonNull(driver);
      this.name = requireNonNull(name);
    }

    public Builder name(String name) {
      this.name = requireNonNull(name);
      return this;
    }

    public Builder attribute(String name, String value) {
      attributes.put(name, value);
      return this;
    }

    public Builder attribute(String name, long value) {
      attributes.put(name, value);
      return this;
    }

    public Builder attribute(String name, boolean value) {
      attributes.put(name, value);
      return this;
    }

    public Builder attribute(String name, Version value) {
      attributes.put(name, value);
      return this;
    }

    /** An amount in base units, such as bytes of {@code memory}. */
    public Builder capacity(String name, long amount) {
      return capacity(name, Capacity.of(BigDecimal.valueOf(amount)));
    }

    public Builder capacity(String name, Capacity capacity) {
      capacities.put(name, capacity);
      return this;
    }

    /** Replaces all counters. */
    public Builder counters(List<Counter> counters) {
      this.counters = ImmutableList.copyOf(counters);
      return this;
    }

    /** Replaces all taints. */
    public Builder taints(List<Taint> taints) {
      this.taints = ImmutableList.copyOf(taints);
      return this;
    }

    public Builder shareable(boolean shareable) {
      this.shareable = shareable;
      return this;
    }

    public Device build() {
      return new Device(this);
    }
  }
}
