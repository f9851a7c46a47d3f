package io.nodekeel.scheduling.predict;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.nodekeel.scheduling.internal.GoNumbers;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An amount of CPU, memory and GPUs as queues count it. Immutable, exact and never negative. */
public final class Charge {
  /** Nothing of any resource. */
  public static final Charge ZERO = of(resource -> BigDecimal.ZERO);

  private final ImmutableMap<QueueResource, BigDecimal> amounts;

  private Charge(ImmutableMap<QueueResource, BigDecimal> amounts) {
    this.amounts = amounts;
  }

  /** A number of GPUs and nothing else. */
  public static Charge ofGpus(double devices) {
    return ZERO.with(QueueResource.GPU, devices);
  }

  /**
   * The CPU, memory and GPUs of a resource list. {@code nvidia.com/gpu} and {@code amd.com/gpu}
   * count 1 each, and a MIG instance {@code <g>g.<m>gb} counts g. Other resources do not count.
   *
   * @throws IllegalArgumentException if a quantity that counts is malformed or negative
   */
  public static Charge of(Map<String, Quantity> resources) {
    return PodCharges.ofResources(resources);
  }

  /**
   * What the scheduler checks against the queue for one pod. GPU memory counts 0, as it does while
   * no node reports its GPUs' memory; see {@link #of(Pod, Collection, long)}.
   */
  public static Charge of(Pod pod) {
    return of(pod, List.of(), 0);
  }

  /**
   * What one pod is charged.
   *
   * <p>That is the larger of its containers with its sidecars and of each init container with the
   * sidecars before it, plus overhead. A limit stands in for a missing request. A GPU fraction is
   * rounded to 0.01; GPU memory is its part of a device, rounded up to 0.01; both count once per
   * device. Each DRA device counts 1.
   *
   * @param claims the pod's ResourceClaims. Those that back extended resources are skipped, as its
   *     requests already hold them.
   * @param deviceMemoryMib the memory of one GPU of the pod's node as the scheduler sees it, which
   *     is the label {@code nvidia.com/gpu.memory} rounded down to a multiple of 100; or 0 if
   *     unknown
   * @throws IllegalArgumentException if a quantity or GPU annotation is malformed or negative
   */
  public static Charge of(Pod pod, Collection<ResourceClaim> claims, long deviceMemoryMib) {
    checkArgument(deviceMemoryMib >= 0, "the device memory %s is negative", deviceMemoryMib);
    return PodCharges.ofPod(pod, claims, deviceMemoryMib);
  }

  static Charge of(Function<QueueResource, BigDecimal> amountOf) {
    return new Charge(
        Maps.toMap(
            List.of(QueueResource.values()),
            resource -> {
              BigDecimal amount = amountOf.apply(resource);
              checkArgument(
                  amount.signum() >= 0,
                  "%s cannot be negative: %s",
                  resource.fieldName(),
                  GoNumbers.format(amount));
              // One spelling for each number, so that equal amounts are equal objects.
              return new BigDecimal(GoNumbers.format(amount));
            }));
  }

  /** The amount of one resource, in the unit that its constant names. */
  public BigDecimal get(QueueResource resource) {
    return requireNonNull(amounts.get(resource));
  }

  /** This charge with another amount of one resource. */
  public Charge with(QueueResource resource, double amount) {
    checkArgument(Double.isFinite(amount), "%s cannot be %s", resource.fieldName(), amount);
    return with(resource, BigDecimal.valueOf(amount));
  }

  Charge with(QueueResource resource, BigDecimal amount) {
    return of(each -> each == resource ? amount : get(each));
  }

  /** The sum of both. */
  public Charge plus(Charge other) {
    return combine(other, BigDecimal::add);
  }

  /** The charge of several pods like this one. */
  public Charge times(long count) {
    return of(resource -> get(resource).multiply(BigDecimal.valueOf(count)));
  }

  Charge combine(Charge other, BinaryOperator<BigDecimal> operator) {
    return of(resource -> operator.apply(get(resource), other.get(resource)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Charge that && amounts.equals(that.amounts);
  }

  @Override
  public int hashCode() {
    return amounts.hashCode();
  }

  @Override
  public String toString() {
    return Stream.of(QueueResource.values())
        .map(resource -> get(resource).toPlainString() + " " + resource.unit())
        .collect(joining(", "));
  }
}
