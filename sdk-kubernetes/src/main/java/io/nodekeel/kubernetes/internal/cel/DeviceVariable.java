package io.nodekeel.kubernetes.internal.cel;

import com.google.common.collect.ForwardingMap;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Device;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A device as CEL sees it. */
final class DeviceVariable {

  static final String NAME = "device";
  static final String ATTRIBUTES = "attributes";

  private DeviceVariable() {}

  /** {@code driver} stands in for the device's own. */
  static Map<String, Object> of(Device device, String driver) {
    return ImmutableMap.of(
        NAME,
        ImmutableMap.of(
            "driver",
            driver,
            "allowMultipleAllocations",
            device.shareable(),
            ATTRIBUTES,
            byDomain(device.attributes(), driver, DeviceVariable::attribute),
            "capacity",
            byDomain(device.capacities(), driver, capacity -> new Quantity(capacity.amount()))));
  }

  /** A name without its domain. */
  static String idOf(String name) {
    return name.substring(name.indexOf('/') + 1);
  }

  private static Object attribute(Object value) {
    return value instanceof Device.Version version
        ? Semver.parse(version.text(), /* normalize= */ false)
            .orElseThrow(
                () -> new IllegalArgumentException("'" + version + "' is no semantic version"))
        : value;
  }

  private static <T> Map<String, Map<String, Object>> byDomain(
      Map<String, T> named, String driver, Function<T, Object> toValue) {
    Map<String, Map<String, Object>> domains = new HashMap<>();
    named.forEach(
        (name, value) ->
            domains
                .computeIfAbsent(
                    name.contains("/") ? name.substring(0, name.indexOf('/')) : driver,
                    any -> new HashMap<>())
                .put(idOf(name), toValue.apply(value)));
    return new Domains(domains);
  }

  /** An unknown domain is empty, whereas an unknown name in a domain is an error. */
  private static final class Domains extends ForwardingMap<String, Map<String, Object>> {
    private final Map<String, Map<String, Object>> known;

    Domains(Map<String, Map<String, Object>> known) {
      this.known = known;
    }

    @Override
    protected Map<String, Map<String, Object>> delegate() {
      return known;
    }

    @Override
    public Map<String, Object> get(@Nullable Object domain) {
      return known.getOrDefault(domain, ImmutableMap.of());
    }
  }
}
