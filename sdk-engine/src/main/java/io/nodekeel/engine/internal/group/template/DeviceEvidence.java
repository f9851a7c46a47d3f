package io.nodekeel.engine.internal.group.template;

import static java.util.stream.Collectors.toCollection;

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
  static List<Device> best(List<Device> earlier, List<Device> later) {
    return drivers(Stream.of(later, earlier)).stream()
        .flatMap(
            driver -> {
              List<Device> before = ofDriver(driver, earlier);
              List<Device> now = ofDriver(driver, later);
              return (now.size() < before.size() || untainted(now) < untainted(before)
                      ? before
                      : now)
                  .stream();
            })
        .toList();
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
