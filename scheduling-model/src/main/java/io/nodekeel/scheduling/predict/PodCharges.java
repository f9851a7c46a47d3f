package io.nodekeel.scheduling.predict;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Quantities;
import io.nodekeel.scheduling.resources.DraClaims;
import io.nodekeel.scheduling.resources.GpuRequests;
import io.nodekeel.scheduling.resources.ResourceLists;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns pods and resource lists into charges, as the scheduler does. */
final class PodCharges {
  private static final Pattern MIG =
      Pattern.compile(Pattern.quote(KaiResources.MIG_PREFIX) + "(\\d{1,9})g\\.\\d+gb");
  private static final BigDecimal MIB = BigDecimal.valueOf(1 << 20);

  private PodCharges() {}

  static Charge ofResources(Map<String, Quantity> resources) {
    Charge total = Charge.ZERO;
    for (Map.Entry<String, Quantity> resource : resources.entrySet()) {
      total = total.plus(ofResource(resource.getKey(), resource.getValue()));
    }
    return total;
  }

  static Charge ofPod(Pod pod, Collection<ResourceClaim> claims, long deviceMemoryMib) {
    Charge sidecars = Charge.ZERO;
    Charge initPeak = Charge.ZERO;
    for (Container container : Fields.initContainers(pod)) {
      Charge withSidecars = sidecars.plus(ofContainer(container));
      initPeak = initPeak.combine(withSidecars, BigDecimal::max);
      if ("Always".equals(container.getRestartPolicy())) {
        sidecars = withSidecars;
      }
    }
    Charge running =
        Fields.containers(pod).stream().map(PodCharges::ofContainer).reduce(sidecars, Charge::plus);
    Charge overhead = ofResources(requireNonNullElse(Fields.spec(pod).getOverhead(), Map.of()));
    Charge total = running.combine(initPeak, BigDecimal::max).plus(overhead);

    BigDecimal gpus =
        GpuRequests.requestsFraction(pod)
            ? portion(pod, deviceMemoryMib)
                .multiply(BigDecimal.valueOf(GpuRequests.fractionDevices(pod).orElse(1)))
            : total.get(QueueResource.GPU);
    return total.with(QueueResource.GPU, gpus).plus(ofClaims(claims));
  }

  private static Charge ofResource(String name, Quantity quantity) {
    Matcher mig = MIG.matcher(name);
    if (mig.matches()) {
      return Charge.ZERO
          .with(QueueResource.GPU, Quantities.amountOf(quantity))
          .times(Long.parseLong(mig.group(1)));
    }
    return switch (name) {
      case "cpu" ->
          Charge.ZERO.with(QueueResource.CPU, Quantities.amountOf(quantity).movePointRight(3));
      case "memory" -> Charge.ZERO.with(QueueResource.MEMORY, Quantities.amountOf(quantity));
      case KaiResources.GPU, KaiResources.AMD_GPU ->
          Charge.ZERO.with(QueueResource.GPU, Quantities.amountOf(quantity));
      default -> Charge.ZERO;
    };
  }

  private static Charge ofContainer(Container container) {
    Map<String, Quantity> requests = new HashMap<>(Fields.limits(container));
    requests.putAll(Fields.requests(container));
    return ofResources(requests);
  }

  private static Charge ofClaims(Collection<ResourceClaim> claims) {
    var counts =
        DraClaims.gpuCounts(
            claims.stream().filter(claim -> !DraClaims.isExtendedResourceClaim(claim)).toList());
    return Charge.ofGpus(1)
        .times(counts.values().stream().reduce(0L, ResourceLists::saturatingAdd));
  }

  /** The part of each device. */
  private static BigDecimal portion(Pod pod, long deviceMemoryMib) {
    OptionalDouble fraction = GpuRequests.fraction(pod);
    if (fraction.isPresent()) {
      return BigDecimal.valueOf(Math.round(fraction.getAsDouble() * 100), 2);
    }
    OptionalLong stated = GpuRequests.memoryMib(pod);
    BigDecimal bytes =
        stated.isPresent()
            ? BigDecimal.valueOf(stated.getAsLong()).multiply(MIB)
            : GpuRequests.containerMemory(pod).values().stream()
                .map(Quantities::amountOf)
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    return deviceMemoryMib == 0
        ? BigDecimal.ZERO
        : bytes.divide(BigDecimal.valueOf(deviceMemoryMib).multiply(MIB), 2, RoundingMode.CEILING);
  }
}
