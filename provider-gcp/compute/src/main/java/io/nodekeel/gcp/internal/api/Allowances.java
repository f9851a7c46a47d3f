package io.nodekeel.gcp.internal.api;

import io.nodekeel.api.provider.CloudException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A project's quotas and reservations. */
public final class Allowances {
  private final Rest rest;

  /** One of a region's quotas. */
  public record Quota(double limit, double usage) {}

  /**
   * VMs of one kind that a zone holds for the project.
   *
   * @param specific whether only VMs that name it may use it
   * @param gpus how many each VM has
   * @param free how many more VMs it can take now
   */
  public record Reservation(
      String name, boolean specific, String machineType, int gpus, int free) {}

  Allowances(Rest rest) {
    this.rest = rest;
  }

  /** By metric. Those of the newer GPUs and machine series are not among them. */
  public Map<String, Quota> quotas(Location region) throws CloudException {
    Map<String, Quota> quotas = new HashMap<>();
    rest.get(
            "read the quotas of " + region.name(),
            rest.compute(region.path()).set("fields", "quotas"))
        .items("quotas")
        .forEach(
            quota ->
                quotas.put(
                    quota.text("metric"), new Quota(quota.number("limit"), quota.number("usage"))));
    return quotas;
  }

  public List<Reservation> reservations(Location zone) throws CloudException {
    return rest
        .list(
            "list the reservations of " + zone.project() + " in " + zone.name(),
            "GET",
            rest.compute(zone.path() + "/reservations"),
            "items")
        .stream()
        .map(Allowances::reservationOf)
        .toList();
  }

  private static Reservation reservationOf(Json listed) {
    Json held = listed.at("specificReservation");
    double usable = held.number(held.has("assuredCount") ? "assuredCount" : "count");
    return new Reservation(
        listed.text("name"),
        listed.flag("specificReservationRequired"),
        Links.lastPart(held.text("instanceProperties.machineType")),
        held.items("instanceProperties.guestAccelerators").stream()
            .mapToInt(gpus -> (int) gpus.number("acceleratorCount"))
            .sum(),
        listed.text("status").equals("READY")
            ? (int) Math.max(0, usable - held.number("inUseCount"))
            : 0);
  }
}
