package io.nodekeel.kubernetes.internal.constraints;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.scheduling.resources.ResourceLists;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Exact amounts by resource name, and their split into GPUs and the rest. Mutable. */
public final class ResourceAmounts {
  /** The resources that count whole devices. Of several, the first stands for the GPUs. */
  private static final ImmutableList<String> GPUS =
      ImmutableList.of(GpuRequest.NVIDIA, "amd.com/gpu", "habana.ai/gaudi", "gpu.intel.com/xe");

  private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);

  private final Map<String, BigDecimal> amounts = new HashMap<>();

  public static ResourceAmounts of(@Nullable Map<String, Quantity> quantities) {
    ResourceAmounts result = new ResourceAmounts();
    if (quantities != null) {
      quantities.forEach(
          (name, quantity) -> {
            BigDecimal amount = ResourceLists.amountOf(quantity);
            checkArgument(amount.signum() >= 0, "the amount of %s is negative", name);
            result.amounts.put(name, amount);
          });
    }
    return result;
  }

  public void add(ResourceAmounts other) {
    other.amounts.forEach((name, amount) -> amounts.merge(name, amount, BigDecimal::add));
  }

  void raiseTo(ResourceAmounts other) {
    other.amounts.forEach((name, amount) -> amounts.merge(name, amount, BigDecimal::max));
  }

  /** Takes over the other's amounts of the chosen resources. */
  void replace(ResourceAmounts other, Predicate<String> chosen) {
    amounts.putAll(Maps.filterKeys(other.amounts, chosen::test));
  }

  public boolean has(String name) {
    return amounts.containsKey(name);
  }

  /** Rounded up, as the scheduler does. */
  public long whole(String name) {
    return roundUp(name, amounts.getOrDefault(name, BigDecimal.ZERO));
  }

  public String gpuResource() {
    return GPUS.stream().filter(name -> whole(name) > 0).findFirst().orElse(GpuRequest.NVIDIA);
  }

  public int gpus() {
    long gpus = whole(gpuResource());
    checkArgument(gpus <= Integer.MAX_VALUE, "the amount of %s overflows", gpuResource());
    return (int) gpus;
  }

  /** Empty if no kind of GPU is named, not even with an amount of 0. */
  public OptionalDouble gpusOfAllKinds() {
    return GPUS.stream().filter(this::has).mapToDouble(this::whole).reduce(Double::sum);
  }

  /** All but the GPUs and the pod slots. */
  public Resources resources() {
    Resources resources =
        Resources.of(
            roundUp("cpu", amounts.getOrDefault("cpu", BigDecimal.ZERO).movePointRight(3)),
            whole("memory"));
    for (String name :
        Sets.difference(amounts.keySet(), Set.of("cpu", "memory", "pods", gpuResource()))) {
      resources = resources.with(name, whole(name));
    }
    return resources;
  }

  /** The API server itself caps some amounts at the largest long, so that is an overflow too. */
  private static long roundUp(String name, BigDecimal amount) {
    BigDecimal whole = amount.setScale(0, RoundingMode.CEILING);
    checkArgument(whole.compareTo(LARGEST) < 0, "the amount of %s overflows", name);
    return whole.longValueExact();
  }
}
