package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.AcceleratorConfig;
import com.google.cloud.compute.v1.Accelerators;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.MachineType;
import com.google.cloud.compute.v1.ManagedInstance;
import com.google.common.collect.ImmutableMap;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** A managed instance, with or without its VM. */
final class Slot {
  final String name;
  final String zone;
  InstanceTemplate template;
  String action = "CREATING";

  /** Empty while there is no VM. */
  String status = "";

  String errorCode = "";

  /** The resize request that it waits in; empty if none. */
  String request = "";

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

  ManagedInstance render() {
    ManagedInstance.Builder listed =
        ManagedInstance.newBuilder().setName(name).setCurrentAction(action);
    listed.getVersionBuilder().setInstanceTemplate(template.getSelfLink());
    if (request.isEmpty()) {
      listed.setInstance(Cloud.URL + path());
    }
    if (!status.isEmpty()) {
      listed
          .setInstanceStatus(status)
          .setId(Long.MIN_VALUE + Integer.toUnsignedLong(name.hashCode()));
    }
    if (!errorCode.isEmpty()) {
      listed
          .getLastAttemptBuilder()
          .getErrorsBuilder()
          .addErrorsBuilder()
          .setCode(errorCode)
          .setMessage("Instance '" + name + "' creation failed");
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
    int gpus = 0;
    for (Accelerators builtIn : type.getAcceleratorsList()) {
      gpus = builtIn.getGuestAcceleratorCount();
      labels.put("cloud.google.com/gke-accelerator", builtIn.getGuestAcceleratorType());
    }
    for (AcceleratorConfig attached : properties.getGuestAcceleratorsList()) {
      gpus = attached.getAcceleratorCount();
      labels.put("cloud.google.com/gke-accelerator", attached.getAcceleratorType());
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
