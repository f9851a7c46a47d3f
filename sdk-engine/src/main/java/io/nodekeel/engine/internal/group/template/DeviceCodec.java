package io.nodekeel.engine.internal.group.template;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.internal.Quantities;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Devices as stored triples of words. Each starts with {@code device DRIVER NAME}, or {@code
 * shareable DRIVER NAME}, and its parts follow: {@code string}, {@code int}, {@code bool} or {@code
 * version NAME VALUE}; {@code capacity NAME AMOUNT,DEFAULT,MIN,MAX,STEP,VALID…}; {@code counter
 * NAME AMOUNT,TOTAL,SET}; and {@code device-taint KEY=VALUE EFFECT}.
 */
final class DeviceCodec {

  private static final int FIRST_VALID_VALUE = 5;

  private final List<Device.Builder> devices = new ArrayList<>();
  private final List<Device.Counter> counters = new ArrayList<>();
  private final List<Taint> taints = new ArrayList<>();

  static void write(Device device, List<Object> words) {
    Collections.addAll(
        words, device.shareable() ? "shareable" : "device", device.driver(), device.name());
    device
        .attributes()
        .forEach((name, value) -> Collections.addAll(words, typeOf(value), name, value));
    device
        .capacities()
        .forEach((name, capacity) -> Collections.addAll(words, "capacity", name, text(capacity)));
    device
        .counters()
        .forEach(
            counter ->
                Collections.addAll(
                    words,
                    "counter",
                    counter.name(),
                    counter.amount() + "," + counter.total() + "," + counter.set()));
    device
        .taints()
        .forEach(
            taint ->
                Collections.addAll(
                    words, "device-taint", taint.key() + "=" + taint.value(), taint.effect()));
  }

  /** Takes in the next triple. */
  void read(String part, String name, String value) {
    if (part.equals("device") || part.equals("shareable")) {
      devices.add(Device.builder(name, value).shareable(part.equals("shareable")));
      counters.clear();
      taints.clear();
      return;
    }
    checkArgument(!devices.isEmpty(), "a template has no part '%s'", part);
    Device.Builder device = devices.get(devices.size() - 1);
    switch (part) {
      case "string" -> device.attribute(name, value);
      case "int" -> device.attribute(name, Long.parseLong(value));
      case "bool" -> device.attribute(name, Boolean.parseBoolean(value));
      case "version" -> device.attribute(name, new Device.Version(value));
      case "capacity" -> device.capacity(name, capacity(Splitter.on(',').splitToList(value)));
      case "counter" -> {
        List<String> parts = Splitter.on(',').limit(3).splitToList(value);
        counters.add(
            new Device.Counter(parts.get(2), name, amount(parts.get(0)), amount(parts.get(1))));
        device.counters(counters);
      }
      case "device-taint" -> {
        taints.add(Taint.parse(name + ":" + value));
        device.taints(taints);
      }
      default -> throw new IllegalArgumentException("a device has no part '" + part + "'");
    }
  }

  List<Device> devices() {
    return devices.stream().map(Device.Builder::build).toList();
  }

  private static String typeOf(Object value) {
    if (value instanceof Long) {
      return "int";
    } else if (value instanceof Boolean) {
      return "bool";
    }
    return value instanceof Device.Version ? "version" : "string";
  }

  private static String text(Device.Capacity capacity) {
    List<@Nullable BigDecimal> parts =
        Arrays.asList(
            capacity.amount(),
            capacity.defaultRequest(),
            capacity.min(),
            capacity.max(),
            capacity.step());
    return Stream.concat(parts.stream(), capacity.validValues().stream())
        .map(part -> Objects.toString(part, ""))
        .collect(joining(","));
  }

  private static Device.Capacity capacity(List<String> parts) {
    return new Device.Capacity(
        amount(parts.get(0)),
        optional(parts.get(1)),
        parts.stream().skip(FIRST_VALID_VALUE).map(DeviceCodec::amount).collect(toImmutableList()),
        optional(parts.get(2)),
        optional(parts.get(3)),
        optional(parts.get(4)));
  }

  private static @Nullable BigDecimal optional(String text) {
    return text.isEmpty() ? null : amount(text);
  }

  private static BigDecimal amount(String text) {
    return Quantities.parse(text)
        .orElseThrow(() -> new IllegalArgumentException("'" + text + "' is no amount"));
  }
}
