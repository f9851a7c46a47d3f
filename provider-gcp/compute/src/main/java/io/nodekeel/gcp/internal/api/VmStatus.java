package io.nodekeel.gcp.internal.api;

import com.google.api.client.http.GenericUrl;
import io.nodekeel.api.provider.CloudException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a VM shows and its group's listing does not.
 *
 * @param maintenance when host maintenance will stop it; empty if it would be migrated live
 * @param reserved whether it uses a reservation
 */
public record VmStatus(Optional<Instant> maintenance, boolean reserved) {
  /** Leaves out the metadata, which is large and has secrets. */
  private static final String FIELDS =
      "nextPageToken,items(id,scheduling/onHostMaintenance,"
          + "resourceStatus(upcomingMaintenance,reservationConsumptionInfo))";

  /** By the VM's ID, which unlike its name is new when a group makes it again. */
  static Map<String, VmStatus> list(Rest rest, Location zone) throws CloudException {
    Map<String, VmStatus> statuses = new HashMap<>();
    GenericUrl url = rest.compute(zone.path() + "/instances").set("fields", FIELDS);
    for (Json vm : rest.list("list the VMs in " + zone.name(), "GET", url, "items")) {
      statuses.put(
          vm.text("id"),
          new VmStatus(
              vm.time("resourceStatus.upcomingMaintenance.windowStartTime")
                  .filter(any -> !vm.text("scheduling.onHostMaintenance").equals("MIGRATE")),
              vm.has("resourceStatus.reservationConsumptionInfo.consumedReservation")));
    }
    return statuses;
  }
}
