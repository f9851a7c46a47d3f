package io.nodekeel.engine.internal.group.template;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reduces a real node's devices to what another node of its group would have too. */
final class DeviceEvidence {

  /**
   * Attributes whose values belong to one machine. A pod that selects by them suits no new node.
   */
  private static final Pattern IDENTITY =
      Pattern.compile("(?i).*(uuid|guid|serial(number)?|mac(address)?|ipv[46])");

  private DeviceEvidence() {}

  /** Names and identities are numbered, so equal ones stay equal. Failed devices are left out. */
  static List<Device> of(List<Device> devices) {
    Map<String, Map<Object, String>> numbers = new HashMap<>();
    List<Device> general = new ArrayList<>();
    for (Device device : devices) {
      if (device.taints().stream().anyMatch(GpuDevices::isFailure)) {
        continue;
      }
      Map<Object, String> numbered =
          numbers.computeIfAbsent(device.driver(), any -> new HashMap<>());
      Function<Object, String> number =
          value -> numbered.computeIfAbsent(value, any -> "new-" + numbered.size());
      Device.Builder copy = device.toBuilder().name(number.apply(device));
      device
          .attributes()
          .forEach(
              (name, value) -> {
                if (value instanceof String && IDENTITY.matcher(name).matches()) {
                  copy.attribute(name, number.apply(value));
                }
              });
      general.add(
          copy.counters(
                  device.counters().stream()
                      .map(
                          counter ->
                              new Device.Counter(
                                  number.apply(counter.set()),
                                  counter.name(),
                                  counter.amount(),
                                  counter.total()))
                      .toList())
              .build());
    }
    return general;
  }

  /** For each driver the later look, unless it has lost devices or gained taints. */
  static List<Device> best(List<Device> earlier, List<Device> later, boolean preferEarlier) {
    return drivers(Stream.of(later, earlier)).stream()
        .flatMap(
            driver -> {
              List<Device> before = ofDriver(driver, earlier);
              List<Device> now = ofDriver(driver, later);
              return ((preferEarlier && !before.isEmpty())
                          || now.size() < before.size()
                          || untainted(now) < untainted(before)
                      ? before
                      : now)
                  .stream();
            })
        .toList();
  }

  /**
   * Makes up for what drivers do not list while devices are in use: a GPU's twin for pass-through,
   * and the attributes of a network card that has moved into a pod.
   */
  static List<Device> completed(List<Device> seen, List<Device> declared) {
    List<Device> all = new ArrayList<>();
    for (Device device : seen) {
      Stream<Device> fuller =
          seen.stream()
              .filter(
                  other ->
                      other.attributes().size() > device.attributes().size()
                          && other.attributes().keySet().containsAll(device.attributes().keySet()));
      all.add(
          Stream.concat(fuller, declared.stream())
              .filter(other -> mayBeAlike(device, other))
              .findFirst()
              .map(donor -> withAttributesOf(donor, device))
              .orElse(device));
    }
    declared.stream()
        .filter(device -> GpuDevices.typeOf(device).equals("vfio") || GpuDevices.isWhole(device))
        .filter(
            device ->
                seen.stream()
                    .noneMatch(other -> mayBeAlike(other, device) || GpuDevices.isPartition(other)))
        .forEach(all::add);
    return all;
  }

  private static boolean mayBeAlike(Device seen, Device other) {
    return GpuDevices.typeOf(seen).isEmpty()
        || GpuDevices.typeOf(seen).equals(GpuDevices.typeOf(other));
  }

  private static Device withAttributesOf(Device donor, Device device) {
    Device.Builder copy = device.toBuilder();
    Maps.difference(donor.attributes(), device.attributes())
        .entriesOnlyOnLeft()
        .forEach(
            (name, value) -> {
              if (value instanceof Long number) {
                copy.attribute(name, number);
              } else if (value instanceof Boolean flag) {
                copy.attribute(name, flag);
              } else if (value instanceof Device.Version version) {
                copy.attribute(name, version);
              } else {
                copy.attribute(name, String.valueOf(value));
              }
            });
    return copy.build();
  }

  static SortedSet<String> drivers(Stream<List<Device>> lists) {
    return lists.flatMap(List::stream).map(Device::driver).collect(toCollection(TreeSet::new));
  }

  static List<Device> ofDriver(String driver, List<Device> devices) {
    return devices.stream().filter(device -> device.driver().equals(driver)).toList();
  }

  static long untainted(List<Device> devices) {
    return devices.stream().filter(device -> device.taints().isEmpty()).count();
  }
}
