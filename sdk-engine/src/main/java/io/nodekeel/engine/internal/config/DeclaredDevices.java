package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.internal.Quantities;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the devices that a user declares, such as {@code 8 gpu.nvidia.com type=gpu}. */
final class DeclaredDevices {

  static final String FORM =
      "a list of COUNT DRIVER NAME=VALUE…, such as 8 gpu.nvidia.com type=gpu memory=quantity(80Gi)";

  private static final int MOST = 4096;
  private static final Pattern KIND =
      Pattern.compile("\\s*(\\d{1,4})\\s+([a-z0-9][a-z0-9.-]*)(?=[\\s,]|$)");
  private static final Pattern PROPERTY =
      Pattern.compile(
          "\\s+(?:(?<name>[\\w./-]+)=(?:\"(?<quoted>[^\"]*)\"|(?<call>quantity|semver)\\((?<argument>[^()]+)\\)|(?<plain>[^\\s,\"()]+))|shareable)(?=[\\s,]|$)");
  private static final Pattern END = Pattern.compile("\\s*(,|$)\\s*");
  private static final Pattern VERSION = Pattern.compile("\\d+\\.\\d+\\.\\d+([-+][\\w.+-]+)?");

  /** In a value, it stands for the number of the device among those of its entry. */
  private static final String INDEX = "{i}";

  private DeclaredDevices() {}

  static List<Device> parse(String text) {
    List<Device> devices = new ArrayList<>();
    Matcher next = KIND.matcher(text);
    for (int at = 0; at < text.length(); at = next.end()) {
      checkArgument(next.usePattern(KIND).region(at, text.length()).lookingAt());
      int count = Integer.parseInt(next.group(1));
      String driver = next.group(2);
      checkArgument(count > 0 && devices.size() + count <= MOST);
      List<Device.Builder> alike =
          IntStream.range(0, count)
              .mapToObj(i -> Device.builder(driver, "declared-" + (devices.size() + i)))
              .toList();
      for (at = next.end();
          next.usePattern(PROPERTY).region(at, text.length()).lookingAt();
          at = next.end()) {
        for (int i = 0; i < count; i++) {
          set(alike.get(i), next, i);
        }
      }
      checkArgument(next.usePattern(END).region(at, text.length()).lookingAt());
      alike.forEach(device -> devices.add(device.build()));
    }
    return devices;
  }

  private static void set(Device.Builder device, Matcher property, int index) {
    String name = property.group("name");
    if (name == null) {
      device.shareable(true);
      return;
    }
    String value =
        Stream.of("quoted", "argument", "plain")
            .map(property::group)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow()
            .replace(INDEX, Integer.toString(index));
    if (property.group("quoted") != null) {
      device.attribute(name, value);
    } else if ("quantity".equals(property.group("call"))) {
      device.capacity(
          name,
          Device.Capacity.of(Quantities.parse(value).orElseThrow(IllegalArgumentException::new)));
    } else if (property.group("call") != null) {
      checkArgument(VERSION.matcher(value).matches());
      device.attribute(name, new Device.Version(value));
    } else if (value.equals("true") || value.equals("false")) {
      device.attribute(name, value.equals("true"));
    } else if (value.matches("-?\\d+")) {
      device.attribute(name, Long.parseLong(value));
    } else {
      device.attribute(name, value);
    }
  }
}
