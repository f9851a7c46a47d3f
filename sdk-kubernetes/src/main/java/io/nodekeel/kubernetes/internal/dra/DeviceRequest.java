package io.nodekeel.kubernetes.internal.dra;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An {@code exactly} request, or one of the alternatives of {@code firstAvailable}.
 *
 * @param name that of an alternative is {@code request/subrequest}
 * @param count {@link #ALL} for every device that matches
 * @param capacity the share that it takes of a shareable device, and the least that another must
 *     have
 */
public record DeviceRequest(
    String name,
    DeviceSelector selector,
    int count,
    boolean adminAccess,
    ImmutableList<Tolerance> tolerations,
    ImmutableMap<String, BigDecimal> capacity) {

  static final int ALL = 0;

  /**
   * A toleration of device taints. An empty key or effect matches any, and so does a null value.
   */
  record Tolerance(String key, @Nullable String value, String effect) {
    boolean tolerates(Taint taint) {
      return (key.isEmpty() || key.equals(taint.key()))
          && (value == null || value.equals(taint.value()))
          && (effect.isEmpty() || effect.equals(taint.effect().toString()));
    }
  }

  static DeviceRequest read(String name, Fields request, ParseContext context) {
    Fields mode = request.get("allocationMode");
    checkArgument(
        Set.of("", "ExactCount", "All").contains(mode.text()),
        "%s is \"%s\", which is not ExactCount or All",
        mode.path(),
        mode.text());
    return new DeviceRequest(
        name,
        new DeviceSelector(
            request.get("deviceClassName").requiredText(),
            DeviceSelector.read(request.get("selectors"), context),
            false),
        mode.isText("All") ? ALL : Math.max(1, request.get("count").count(1)),
        request.get("adminAccess").isTrue(),
        request.get("tolerations").items().stream()
            .map(
                each ->
                    new Tolerance(
                        each.get("key").text(),
                        each.get("operator").isText("Exists") ? null : each.get("value").text(),
                        each.get("effect").text()))
            .collect(toImmutableList()),
        request.get("capacity").get("requests").entries(Fields::quantity));
  }

  static DeviceRequest of(DeviceSelector selector, int count) {
    return new DeviceRequest("", selector, count, false, ImmutableList.of(), ImmutableMap.of());
  }

  DeviceRequest withSelector(DeviceSelector other) {
    return new DeviceRequest(name, other, count, adminAccess, tolerations, capacity);
  }

  boolean tolerates(Device device) {
    return device.taints().isEmpty()
        || device.taints().stream()
            .allMatch(taint -> tolerations.stream().anyMatch(each -> each.tolerates(taint)));
  }

  /**
   * What it would take of each of the device's capacities; empty if the device cannot give that.
   */
  Optional<ImmutableMap<String, BigDecimal>> consumption(Device device) {
    if (!device.capacities().keySet().containsAll(capacity.keySet())) {
      return Optional.empty();
    }
    ImmutableMap.Builder<String, BigDecimal> taken = ImmutableMap.builder();
    for (Map.Entry<String, Device.Capacity> offered : device.capacities().entrySet()) {
      Device.Capacity policy = offered.getValue();
      BigDecimal asked = capacity.get(offered.getKey());
      BigDecimal amount =
          asked == null
              ? requireNonNullElse(policy.defaultRequest(), policy.amount())
              : roundedUp(asked, policy);
      if (amount == null || amount.compareTo(policy.amount()) > 0) {
        return Optional.empty();
      }
      taken.put(offered.getKey(), amount);
    }
    return Optional.of(taken.buildOrThrow());
  }

  /** Null if the policy allows nothing that large. */
  private static @Nullable BigDecimal roundedUp(BigDecimal asked, Device.Capacity policy) {
    if (policy.min() == null) {
      return policy.validValues().isEmpty()
          ? asked
          : policy.validValues().stream()
              .filter(valid -> valid.compareTo(asked) >= 0)
              .findFirst()
              .orElse(null);
    }
    BigDecimal above = asked.subtract(policy.min()).max(BigDecimal.ZERO);
    BigDecimal amount =
        policy
            .min()
            .add(
                policy.step() == null
                    ? above
                    : above.divide(policy.step(), 0, RoundingMode.CEILING).multiply(policy.step()));
    return policy.max() != null && amount.compareTo(policy.max()) > 0 ? null : amount;
  }

  @Override
  public String toString() {
    return (count == ALL ? "all" : Integer.toString(count)) + " of class " + selector.className();
  }
}
