package io.nodekeel.gcp.emulator;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The paths that tell about a project and change nothing: of Compute, billing, GKE and IAM. */
final class ProjectRoutes {
  private static final String PROJECT = "projects/" + ComputeEmulator.PROJECT;
  private static final String CLUSTERS =
      "/v1/" + PROJECT + "/locations/" + ComputeEmulator.REGION + "/clusters/";
  private static final String REGION = "regions/" + ComputeEmulator.REGION;

  final Skus skus = new Skus();
  final Advice advice = new Advice();
  final Permissions permissions = new Permissions();
  final Map<String, JsonObject> quotas = new TreeMap<>();

  /** Whether GKE autoscales each node pool of its one cluster. */
  final Map<String, Boolean> nodePools = new TreeMap<>();

  boolean autoProvisioning;

  private final Cloud cloud;
  private final Routes routes;

  ProjectRoutes(Cloud cloud, Routes routes) {
    this.cloud = cloud;
    this.routes = routes;
  }

  /** Empty for a path that is not one of these. */
  Optional<JsonObject> answer(Call call) {
    String route = call.method() + " " + call.path();
    if (route.matches("GET zones/[^/]+/instances")) {
      List<JsonObject> vms =
          cloud
              .slots()
              .filter(slot -> slot.path().startsWith(call.path() + "/") && !slot.status.isEmpty())
              .map(Slot::renderVm)
              .toList();
      return Optional.of(routes.page(call, "items", vms));
    } else if (route.matches("GET zones/[^/]+/reservations")) {
      List<JsonObject> held =
          cloud.reservations.stream()
              .filter(any -> call.path().contains(ComputeEmulator.ZONE))
              .map(reservation -> reservation.render(cloud))
              .toList();
      return Optional.of(routes.page(call, "items", held));
    }
    return Optional.ofNullable(
        switch (route) {
          case "GET " + REGION -> Wire.object("quotas", quotas.values());
          case "POST " + REGION + "/advice/capacity" -> advice.capacity(bodyOf(call));
          case "POST " + REGION + "/advice/capacityHistory" -> advice.history(bodyOf(call));
          case "GET /v1/services/6F81-5844-456A/skus" -> routes.page(call, "skus", skus.all);
          case "POST /v3/" + PROJECT + ":testIamPermissions" -> permissions.test(bodyOf(call));
          case "GET " + CLUSTERS + ComputeEmulator.GKE_CLUSTER -> cluster();
          default -> null;
        });
  }

  private JsonObject cluster() {
    List<JsonObject> pools = new ArrayList<>();
    nodePools.forEach(
        (name, on) ->
            pools.add(
                Wire.object(
                    "name", name, "autoscaling", on ? Wire.object("enabled", true) : Map.of())));
    return Wire.object(
        "masterAuth",
        Wire.object("clientKey", ComputeEmulator.USER_DATA),
        "autoscaling",
        autoProvisioning ? Map.of("enableNodeAutoprovisioning", true) : Map.of(),
        "nodePools",
        pools);
  }

  private static JsonObject bodyOf(Call call) {
    return JsonParser.parseString(call.body()).getAsJsonObject();
  }
}
