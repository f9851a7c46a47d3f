package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.ReservationAffinity;
import com.google.gson.JsonObject;
import java.util.List;

/**
 * Capacity that is held in {@link ComputeEmulator#ZONE}.
 *
 * @param specific whether only VMs that name it may use it
 */
record Reservation(String name, String machineType, int count, boolean specific) {
  static boolean isRequiredBy(Slot slot) {
    return affinityOf(slot).getConsumeReservationType().equals("SPECIFIC_RESERVATION");
  }

  boolean hasRoomFor(Slot slot, Cloud cloud) {
    InstanceProperties vm = slot.template.getProperties();
    boolean wanted =
        isRequiredBy(slot)
            ? specific && affinityOf(slot).getValuesList().contains(name)
            : !specific
                && !affinityOf(slot).getConsumeReservationType().equals("NO_RESERVATION")
                && vm.getScheduling().getProvisioningModel().matches("STANDARD|");
    return wanted
        && slot.zone.equals(ComputeEmulator.ZONE)
        && vm.getMachineType().equals(machineType)
        && inUse(cloud) < count;
  }

  JsonObject render(Cloud cloud) {
    List<JsonObject> gpus =
        Catalog.machineType(machineType).getAcceleratorsList().stream()
            .map(
                builtIn ->
                    Wire.object(
                        "acceleratorType", builtIn.getGuestAcceleratorType(),
                        "acceleratorCount", builtIn.getGuestAcceleratorCount()))
            .toList();
    return Wire.object(
        "name",
        name,
        "status",
        "READY",
        "specificReservationRequired",
        specific,
        "specificReservation",
        Wire.object(
            "count", Integer.toString(count),
            "assuredCount", Integer.toString(count),
            "inUseCount", Long.toString(inUse(cloud)),
            "instanceProperties",
                Wire.object("machineType", machineType, "guestAccelerators", gpus)));
  }

  private long inUse(Cloud cloud) {
    return cloud.slots().filter(slot -> slot.reservation.equals(name)).count();
  }

  private static ReservationAffinity affinityOf(Slot slot) {
    return slot.template.getProperties().getReservationAffinity();
  }
}
