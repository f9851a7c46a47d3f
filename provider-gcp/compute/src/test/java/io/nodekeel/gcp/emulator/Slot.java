package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.AcceleratorConfig;
import com.google.cloud.compute.v1.Accelerators;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.MachineType;
import com.google.cloud.compute.v1.ManagedInstance;
import com.google.cloud.compute.v1.Scheduling;
import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A managed instance, with or without its VM. */
final class Slot {
  static final String FULL_RESERVATION = "CONDITION_NOT_MET";
  static final Duration MAINTENANCE_WINDOW = Duration.ofHours(4);

  final String name;
  final String zone;
  InstanceTemplate template;
  String action = "CREATING";

  /** Empty while there is no VM. */
  String status = "";

  String errorCode = "";

  /** The resize request that it waits in; empty if none. */
  String request = "";

  /** STOPPED or SUSPENDED for a VM of the standby pool. */
  String targetStatus = "RUNNING";

  /** Each VM that is made under this name has another. */
  long vmId;

  /** The reservation that its VM uses; empty if none. */
  String reservation = "";

  Optional<Instant> termination = Optional.empty();
  Optional<Instant> maintenance = Optional.empty();

  /** When the graceful shutdown that ends at {@link #due} began. */
  Instant stopRequested = Instant.EPOCH;

  Instant due;

  Slot(String name, String zone, InstanceTemplate template, Instant due) {
    this.name = name;
    this.zone = zone;
    this.template = template;
    this.due = due;
  }

  String path() {
    return "zones/" + zone + "/instances/" + name;
  }

  String providerId() {
    return "gce://" + ComputeEmulator.PROJECT + "/" + zone + "/" + name;
  }

  boolean isLeaving() {
    return action.equals("DELETING");
  }

  boolean isStandby() {
    return !targetStatus.equals("RUNNING");
  }

  void makeVm(long id, Instant time) {
    vmId = id;
    status = "STAGING";
    maintenance = Optional.empty();
    Scheduling scheduling = template.getProperties().getScheduling();
    termination =
        scheduling.hasMaxRunDuration()
            ? Optional.of(time.plusSeconds(scheduling.getMaxRunDuration().getSeconds()))
            : Optional.empty();
  }

  /** With the fields that are newer than Google's Java client. */
  JsonObject render() {
    JsonObject listed = Wire.of(managedInstance());
    listed.addProperty("targetStatus", isLeaving() ? "DELETED" : targetStatus);
    termination.ifPresent(
        end -> listed.add("scheduling", Wire.object("terminationTimestamp", Cloud.timestamp(end))));
    if (status.equals("PENDING_STOP")) {
      String seconds = Long.toString(Duration.between(stopRequested, due).toSeconds());
      listed.add(
          "shutdownDetails",
          Wire.object(
              "requestTimestamp", Cloud.timestamp(stopRequested),
              "maxDuration", Wire.object("seconds", seconds)));
    }
    return listed;
  }

  JsonObject renderVm() {
    JsonObject resources = new JsonObject();
    maintenance.ifPresent(
        start ->
            resources.add(
                "upcomingMaintenance",
                Wire.object(
                    "type",
                    "SCHEDULED",
                    "maintenanceStatus",
                    status.equals("REPAIRING") ? "ONGOING" : "PENDING",
                    "windowStartTime",
                    Cloud.timestamp(start),
                    "windowEndTime",
                    Cloud.timestamp(start.plus(MAINTENANCE_WINDOW)))));
    if (!reservation.isEmpty()) {
      resources.add(
          "reservationConsumptionInfo",
          Wire.object("consumedReservation", Cloud.URL + "reservations/" + reservation));
    }
    return Wire.object(
        "id",
        Long.toUnsignedString(vmId),
        "name",
        name,
        "status",
        status,
        "metadata",
        Wire.of(template.getProperties().getMetadata()),
        "scheduling",
        Wire.object("onHostMaintenance", migrates() ? "MIGRATE" : "TERMINATE"),
        "resourceStatus",
        resources);
  }

  /** Whether it outlives host maintenance, as no VM with GPUs does. */
  boolean migrates() {
    return !template.getProperties().getScheduling().getOnHostMaintenance().equals("TERMINATE")
        && asVm("").gpus() == 0;
  }

  private ManagedInstance managedInstance() {
    ManagedInstance.Builder listed =
        ManagedInstance.newBuilder().setName(name).setCurrentAction(action);
    listed.getVersionBuilder().setInstanceTemplate(template.getSelfLink());
    if (request.isEmpty()) {
      listed.setInstance(Cloud.URL + path());
    }
    if (!status.isEmpty()) {
      listed.setInstanceStatus(status).setId(vmId);
    }
    if (!errorCode.isEmpty()) {
      listed
          .getLastAttemptBuilder()
          .getErrorsBuilder()
          .addErrorsBuilder()
          .setCode(errorCode)
          .setMessage(
              errorCode.equals(FULL_RESERVATION)
                  ? "Specified reservation r does not have available resources for the request."
                  : "Instance '" + name + "' creation failed");
    }
    return listed.build();
  }

  EmulatedVm asVm(String groupId) {
    InstanceProperties properties = template.getProperties();
    MachineType type = Catalog.machineType(properties.getMachineType());
    Map<String, String> labels = new LinkedHashMap<>();
    labels.put("kubernetes.io/hostname", name);
    labels.put("kubernetes.io/os", "linux");
    labels.put("kubernetes.io/arch", type.getArchitecture().equals("ARM64") ? "arm64" : "amd64");
    labels.put("node.kubernetes.io/instance-type", type.getName());
    labels.put("topology.kubernetes.io/region", ComputeEmulator.REGION);
    labels.put("topology.kubernetes.io/zone", zone);
    // The persistent disk driver sets it, on any cluster.
    labels.put("topology.gke.io/zone", zone);
    int gpus = 0;
    for (Accelerators builtIn : type.getAcceleratorsList()) {
      gpus = builtIn.getGuestAcceleratorCount();
      labels.put("cloud.google.com/gke-accelerator", builtIn.getGuestAcceleratorType());
    }
    for (AcceleratorConfig attached : properties.getGuestAcceleratorsList()) {
      gpus = attached.getAcceleratorCount();
      labels.put("cloud.google.com/gke-accelerator", attached.getAcceleratorType());
    }
    if (!properties.containsLabels("goog-gke-node")) {
      labels.remove("cloud.google.com/gke-accelerator");
    }
    return new EmulatedVm(
        name,
        providerId(),
        groupId,
        template.getName(),
        ImmutableMap.copyOf(labels),
        type.getGuestCpus(),
        type.getMemoryMb(),
        gpus);
  }
}
