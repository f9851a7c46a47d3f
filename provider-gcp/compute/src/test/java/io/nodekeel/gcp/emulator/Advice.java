package io.nodekeel.gcp.emulator;

import com.google.common.collect.Iterables;
import com.google.gson.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Compute's advice on capacity, and its history of Spot prices. */
final class Advice {
  /** How many VMs of a machine type can be had. Of other types there are plenty. */
  final Map<String, Integer> obtainable = new HashMap<>();

  private final Map<String, NavigableMap<Instant, String>> spotPrices = new HashMap<>();

  void setSpotPrice(String machineType, Instant from, String dollars) {
    spotPrices.computeIfAbsent(machineType, type -> new TreeMap<>()).put(from, dollars);
  }

  /** Google documents it for Spot only, so the other provisioning models are refused here. */
  JsonObject capacity(JsonObject request) {
    requireSpot(request);
    JsonObject policy = request.getAsJsonObject("distributionPolicy");
    Refusal.unless(
        policy.get("targetShape").getAsString().matches("ANY|ANY_SINGLE_ZONE|BALANCED"),
        "Invalid target shape");
    String zone = policy.getAsJsonArray("zones").get(0).getAsJsonObject().get("zone").getAsString();
    Refusal.unless(zone.contains("zones/"), "The zone must be a URL");
    String type =
        Iterables.getOnlyElement(
                request
                    .getAsJsonObject("instanceFlexibilityPolicy")
                    .getAsJsonObject("instanceSelections")
                    .asMap()
                    .values())
            .getAsJsonObject()
            .getAsJsonArray("machineTypes")
            .getAsString();
    int size = request.get("size").getAsInt();
    Refusal.unless(size > 0, "The size must be positive");
    double score = size <= obtainable.getOrDefault(type, size) ? 0.9 : 0.1;
    return Wire.object(
        "recommendations",
        List.of(
            Wire.object(
                "scores",
                Wire.object("obtainability", score, "estimatedUptime", "600s"),
                "shards",
                List.of(Wire.object("instanceCount", size, "machineType", type, "zone", zone)))));
  }

  JsonObject history(JsonObject request) {
    requireSpot(request);
    JsonObject vm = request.getAsJsonObject("instanceProperties");
    String type = vm.get("machineType").getAsString();
    Refusal.unless(
        !type.contains("custom") && !(type.startsWith("n1-") && vm.has("guestAccelerators")),
        "Custom machine types and N1 with GPUs are not supported");
    Refusal.unless(request.getAsJsonArray("types").getAsString().equals("PRICE"), "Invalid types");
    NavigableMap<Instant, String> prices = spotPrices.getOrDefault(type, new TreeMap<>());
    List<JsonObject> records = new ArrayList<>();
    prices.forEach(
        (from, dollars) -> {
          JsonObject interval = Wire.object("startTime", from.toString());
          Optional.ofNullable(prices.higherKey(from))
              .ifPresent(end -> interval.addProperty("endTime", end.toString()));
          records.add(Wire.object("interval", interval, "listPrice", Wire.money(dollars)));
        });
    return Wire.object("machineType", type, "priceHistory", records);
  }

  private static void requireSpot(JsonObject request) {
    Refusal.unless(
        request
            .getAsJsonObject("instanceProperties")
            .getAsJsonObject("scheduling")
            .get("provisioningModel")
            .getAsString()
            .equals("SPOT"),
        "The provisioning model must be SPOT");
  }
}
