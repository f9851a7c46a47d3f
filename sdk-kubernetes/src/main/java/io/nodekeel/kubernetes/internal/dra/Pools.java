package io.nodekeel.kubernetes.internal.dra;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Puts together the devices that a pool's slices offer on a node. */
public final class Pools {

  private Pools() {}

  /**
   * None while the pool's latest generation is incomplete or invalid.
   *
   * @param all every slice of the pool, in order of name
   */
  public static List<Device> devicesOn(
      String node,
      List<SliceInfo> all,
      List<TaintRuleInfo> rules,
      Function<String, Optional<DeviceClassInfo>> classes) {
    long latest = all.stream().mapToLong(SliceInfo::generation).max().orElse(0);
    List<SliceInfo> slices = all.stream().filter(slice -> slice.generation() == latest).toList();
    if (slices.isEmpty() || slices.size() != slices.get(0).slices()) {
      return List.of();
    }
    List<Device> devices = new ArrayList<>();
    Set<String> setsUsedElsewhere = new HashSet<>();
    for (SliceInfo slice : slices) {
      if (slice.node().equals(node)) {
        slice
            .devices()
            .forEach(
                device -> devices.add(tainted(withTotals(device, slice, slices), rules, classes)));
      } else {
        slice
            .devices()
            .forEach(
                device ->
                    device.counters().forEach(counter -> setsUsedElsewhere.add(counter.set())));
      }
    }
    if (devices.stream().map(Device::id).distinct().count() < devices.size()) {
      return List.of();
    }
    // What is left of a counter that other nodes draw on is not known.
    devices.removeIf(
        device ->
            device.counters().stream()
                .anyMatch(counter -> setsUsedElsewhere.contains(counter.set())));
    return devices;
  }

  /**
   * In 1.34 a counter set is in the device's own slice, and later in any of the pool. One that is
   * missing has nothing to give.
   */
  private static Device withTotals(Device device, SliceInfo own, List<SliceInfo> slices) {
    if (device.counters().isEmpty()) {
      return device;
    }
    List<Device.Counter> counters = new ArrayList<>();
    for (Device.Counter counter : device.counters()) {
      BigDecimal total =
          Stream.concat(Stream.of(own), slices.stream())
              .map(slice -> slice.counterSets().get(counter.set()))
              .filter(Objects::nonNull)
              .findFirst()
              .map(set -> set.get(counter.name()))
              .orElse(BigDecimal.ZERO);
      counters.add(new Device.Counter(counter.set(), counter.name(), counter.amount(), total));
    }
    return device.toBuilder().counters(counters).build();
  }

  private static Device tainted(
      Device device,
      List<TaintRuleInfo> rules,
      Function<String, Optional<DeviceClassInfo>> classes) {
    List<Taint> more =
        rules.stream()
            .filter(rule -> rule.appliesTo(device, classes))
            .map(TaintRuleInfo::taint)
            .toList();
    return more.isEmpty()
        ? device
        : device.toBuilder()
            .taints(ImmutableList.copyOf(Iterables.concat(device.taints(), more)))
            .build();
  }
}
