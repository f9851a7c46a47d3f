package io.nodekeel.engine.internal.placement;

import static java.util.stream.Collectors.averagingDouble;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.internal.device.GpuDevices;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;

/**
 * How full a node's devices are. The number of listed devices is no measure, since one card may be
 * listed whole, in partitions and for pass-through; so they are grouped by card first.
 */
final class DeviceUsage {

  private final Map<String, List<DeviceAllocation>> allocations;

  /** The share in use of each whole GPU that works. */
  private final double[] wholeGpus;

  private final OptionalDouble gpus;
  private final double others;

  DeviceUsage(List<Device> devices, List<DeviceAllocation> taken) {
    allocations = taken.stream().collect(groupingBy(DeviceAllocation::device));
    ListMultimap<List<Object>, Device> cards = Multimaps.index(devices, GpuDevices::cardOf);
    Map<List<Object>, Double> used = Maps.toMap(cards.keySet(), card -> usedOf(cards.get(card)));
    wholeGpus =
        GpuDevices.wholeCards(devices).stream()
            .mapToDouble(card -> used.getOrDefault(card, 0.0))
            .toArray();
    Map<String, Double> byDriver =
        used.entrySet().stream()
            .collect(
                groupingBy(
                    card -> cards.get(card.getKey()).get(0).driver(),
                    averagingDouble(Map.Entry::getValue)));
    gpus = fullest(byDriver, GpuDevices::isGpuDriver);
    others = fullest(byDriver, driver -> !GpuDevices.isGpuDriver(driver)).orElse(0);
  }

  /** The share in use of the node's GPUs in any form; empty if its devices include none. */
  OptionalDouble ofGpus() {
    return gpus;
  }

  /** The share in use of the fullest other driver's devices. */
  double ofOthers() {
    return others;
  }

  /** A copy of the GPUs' free shares, each lowered to what the claims leave of it. */
  int[] lower(int[] freeShares) {
    int[] left = freeShares.clone();
    for (int i = 0; i < Math.min(left.length, wholeGpus.length); i++) {
      left[i] = Math.min(left[i], (int) ((1 - wholeGpus[i]) * GpuRequest.WHOLE));
    }
    return left;
  }

  private static OptionalDouble fullest(Map<String, Double> byDriver, Predicate<String> among) {
    return Maps.filterKeys(byDriver, among::test).values().stream()
        .mapToDouble(Double::doubleValue)
        .max();
  }

  private double usedOf(List<Device> card) {
    Map<String, Double> counters = new HashMap<>();
    for (Device device : card) {
      if (allocations.containsKey(device.id())) {
        device
            .counters()
            .forEach(
                counter ->
                    counters.merge(
                        counter.name(), ratio(counter.amount(), counter.total()), Double::sum));
      }
    }
    if (!counters.isEmpty()) {
      return Math.min(1, Collections.max(counters.values()));
    }
    DoubleStream used = card.stream().mapToDouble(this::usedOf);
    // Fixed partitions divide their card, whereas twins each stand for all of it.
    return (GpuDevices.isPartition(card.get(0)) ? used.average() : used.max()).orElse(0);
  }

  private double usedOf(Device device) {
    Map<String, Double> capacities = new HashMap<>();
    for (DeviceAllocation allocation : allocations.getOrDefault(device.id(), List.of())) {
      if (allocation.exclusive()) {
        return 1;
      }
      device
          .capacities()
          .forEach(
              (name, capacity) ->
                  capacities.merge(
                      name,
                      ratio(
                          allocation.consumed().getOrDefault(name, BigDecimal.ZERO),
                          capacity.amount()),
                      Double::sum));
    }
    return capacities.isEmpty() ? 0 : Math.min(1, Collections.max(capacities.values()));
  }

  private static double ratio(BigDecimal part, BigDecimal whole) {
    return whole.signum() <= 0 ? 0 : part.doubleValue() / whole.doubleValue();
  }
}
