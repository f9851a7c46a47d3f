package io.nodekeel.gcp.internal.api;

import com.google.api.client.http.GenericUrl;
import io.nodekeel.api.provider.CloudException;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;

/** Compute's advice on what can be had, and its Spot prices. Neither call changes anything. */
public final class Advice {
  private final Rest rest;

  /**
   * The VM that is asked about.
   *
   * @param attachedGpus their counts by type, without those that the machine type has built in
   * @param attachedSsds local SSDs, likewise
   */
  public record Vm(
      String machineType,
      Map<String, Integer> attachedGpus,
      int attachedSsds,
      ProvisioningModel model) {}

  Advice(Rest rest) {
    this.rest = rest;
  }

  /** How likely so many VMs are to be had in these zones, from 0 to 1. Empty if it does not say. */
  public OptionalDouble obtainability(
      Location location, List<String> zones, boolean inOneZone, Vm vm, int size)
      throws CloudException {
    Map<String, Object> selection = attachments(vm);
    selection.put("machineTypes", List.of(vm.machineType()));
    Json reply =
        rest.post(
            "get capacity advice for " + vm.machineType(),
            url(location, "capacity"),
            Map.of(
                "size", size,
                "instanceProperties", Map.of("scheduling", scheduling(vm)),
                "instanceFlexibilityPolicy",
                    Map.of("instanceSelections", Map.of("group", selection)),
                "distributionPolicy",
                    Map.of(
                        "targetShape",
                        inOneZone ? "ANY_SINGLE_ZONE" : "ANY",
                        "zones",
                        zones.stream().map(zone -> Map.of("zone", "zones/" + zone)).toList())));
    return reply.items("recommendations").stream()
        .mapToDouble(recommendation -> recommendation.number("scores.obtainability"))
        .max();
  }

  /** The dollars for an hour of a Spot VM, by the latest record that had begun at {@code time}. */
  public OptionalDouble spotPrice(Location location, Vm vm, Instant time) throws CloudException {
    Map<String, Object> properties = attachments(vm);
    properties.put("machineType", vm.machineType());
    properties.put("scheduling", scheduling(vm));
    Function<Json, Instant> start = price -> price.time("interval.startTime").orElse(Instant.MIN);
    return rest
        .post(
            "read the Spot price of " + vm.machineType(),
            url(location, "capacityHistory"),
            Map.of("types", List.of("PRICE"), "instanceProperties", properties))
        .items("priceHistory")
        .stream()
        .filter(price -> !start.apply(price).isAfter(time))
        .max(Comparator.comparing(start))
        .map(price -> price.dollars("listPrice"))
        .orElse(OptionalDouble.empty());
  }

  private GenericUrl url(Location location, String method) {
    return rest.compute(location.wholeRegion().path() + "/advice/" + method);
  }

  private static Map<String, ?> scheduling(Vm vm) {
    return Map.of("provisioningModel", vm.model().name());
  }

  private static Map<String, Object> attachments(Vm vm) {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!vm.attachedGpus().isEmpty()) {
      fields.put(
          "guestAccelerators",
          vm.attachedGpus().entrySet().stream()
              .map(
                  gpus ->
                      Map.of("acceleratorType", gpus.getKey(), "acceleratorCount", gpus.getValue()))
              .toList());
    }
    if (vm.attachedSsds() > 0) {
      fields.put("disks", Collections.nCopies(vm.attachedSsds(), Map.of("type", "SCRATCH")));
    }
    return fields;
  }
}
