package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.common.base.Strings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A managed instance group, and the life of its instances. */
final class Mig {
  final String location;
  final InstanceGroupManager.Builder config;
  final Map<String, Slot> slots = new TreeMap<>();
  final Map<String, InstanceGroupManagerResizeRequest.Builder> requests = new LinkedHashMap<>();
  Shortage shortage = Shortage.NONE;
  private final Cloud cloud;

  Mig(Cloud cloud, String location, InstanceGroupManager resource) {
    this.cloud = cloud;
    this.location = location;
    config = resource.toBuilder();
    config.setSelfLink(Cloud.URL + location + "/instanceGroupManagers/" + resource.getName());
    useTemplate(resource.getInstanceTemplate());
    if (location.startsWith("regions/")) {
      if (config.getDistributionPolicy().getZonesCount() == 0) {
        Stream.of("a", "b", "c")
            .forEach(
                zone ->
                    config
                        .getDistributionPolicyBuilder()
                        .addZonesBuilder()
                        .setZone(Cloud.URL + "zones/" + Cloud.last(location) + "-" + zone));
      }
      if (!config.getUpdatePolicy().hasInstanceRedistributionType()) {
        config.getUpdatePolicyBuilder().setInstanceRedistributionType("PROACTIVE");
      }
    }
    for (int i = 0; i < resource.getTargetSize(); i++) {
      add(newName());
    }
  }

  String id() {
    return config.getName() + "_" + Cloud.last(location);
  }

  /** The instances that the target size counts. */
  List<Slot> staying() {
    return slots.values().stream().filter(slot -> !slot.isLeaving() && !slot.isStandby()).toList();
  }

  InstanceGroupManager render() {
    InstanceGroupManager.Builder shown =
        config
            .clone()
            .setTargetSize(staying().size())
            .setTargetStoppedSize(standby("STOPPED"))
            .setTargetSuspendedSize(standby("SUSPENDED"));
    if (isBulk()) {
      var operation =
          shown.getStatusBuilder().getBulkInstanceOperationBuilder().setInProgress(awaitsBulk());
      if (awaitsBulk() && !shortage.code.isEmpty()) {
        operation
            .getLastProgressCheckBuilder()
            .getErrorBuilder()
            .addErrorsBuilder()
            .setCode(shortage.code)
            .setMessage("Waiting for capacity");
      }
    }
    return shown.build();
  }

  private int standby(String targetStatus) {
    return (int)
        slots.values().stream()
            .filter(slot -> !slot.isLeaving() && slot.targetStatus.equals(targetStatus))
            .count();
  }

  /** A VM of the standby pool boots like any other, and is then stopped or suspended. */
  Slot addStandby(String targetStatus) {
    Slot slot = add(newName());
    slot.targetStatus = targetStatus;
    return slot;
  }

  void setTemplate(String link) {
    Refusal.unless(
        networksOf(link).equals(networksOf(config.getInstanceTemplate())),
        "The new template must keep the network and subnetwork");
    useTemplate(link);
  }

  private List<String> networksOf(String template) {
    return cloud.template(template).getProperties().getNetworkInterfacesList().stream()
        .map(card -> card.getNetwork() + " " + card.getSubnetwork())
        .toList();
  }

  private void useTemplate(String link) {
    String url = cloud.template(link).getSelfLink();
    config.setInstanceTemplate(url).clearVersions().addVersionsBuilder().setInstanceTemplate(url);
  }

  boolean uses(InstanceTemplate template) {
    return config.getInstanceTemplate().equals(template.getSelfLink())
        || slots.values().stream().anyMatch(slot -> slot.template.equals(template));
  }

  /** Shrinking takes running VMs first, as Compute is free to. */
  void resize(int size) {
    requireSizeFree();
    requireBulkRule(size);
    while (staying().size() < size) {
      add(newName());
    }
    staying().stream()
        .sorted(Comparator.comparing(slot -> slot.status.isEmpty()))
        .limit(staying().size() - size)
        .forEach(this::remove);
  }

  void createInstances(List<String> names) {
    requireSizeFree();
    requireBulkRule(staying().size() + names.size());
    Refusal.unless(isBulk() || !isFlexStart(), "Flex-start VMs take no per-instance configs");
    Refusal.unless(!names.isEmpty() && names.size() <= 1000, "Give 1 to 1000 instances");
    for (String name : names) {
      Refusal.unlessName(name, 63);
      if (slots.containsKey(name)) {
        throw Refusal.exists(name);
      }
    }
    names.forEach(this::add);
  }

  void deleteInstances(List<String> links, boolean skipInvalid) {
    Refusal.unless(!links.isEmpty() && links.size() <= 1000, "Give 1 to 1000 instances");
    Refusal.unless(
        links.stream().map(link -> link.contains("/")).distinct().count() == 1,
        "URLs and names cannot be mixed");
    List<Slot> named = new ArrayList<>();
    for (String link : links) {
      Refusal.unless(
          !link.contains("/")
              || zones().stream().anyMatch(zone -> link.contains("zones/" + zone + "/instances/")),
          "Invalid instance URL " + link);
      Slot slot = slots.get(Cloud.last(link));
      if (slot == null || slot.isLeaving()) {
        Refusal.unless(skipInvalid, link + " is not a member, or is being deleted");
      } else {
        Refusal.unless(slot.request.isEmpty(), "Cancel the resize request to delete " + link);
        named.add(slot);
      }
    }
    requireBulkRule(staying().size() - named.size());
    named.forEach(this::remove);
  }

  void addRequest(InstanceGroupManagerResizeRequest request) {
    Refusal.unlessName(request.getName(), 63);
    Refusal.unless(
        isFlexStart()
            && config.getInstanceLifecyclePolicy().getDefaultActionOnFailure().equals("DO_NOTHING")
            && !isBulk()
            && (location.startsWith("zones/") || keepsToOneZone())
            && request.getResizeBy() > 0,
        "This group takes no such resize request");
    if (requests.containsKey(request.getName())) {
      throw Refusal.exists(request.getName());
    }
    requests.put(
        request.getName(),
        request.toBuilder().setState("ACCEPTED").setCreationTimestamp(Cloud.timestamp(cloud.now)));
    for (int i = 0; i < request.getResizeBy(); i++) {
      add(newName()).request = request.getName();
    }
  }

  InstanceGroupManagerResizeRequest.Builder request(String name) {
    return Optional.ofNullable(requests.get(name)).orElseThrow(() -> Refusal.notFound(name));
  }

  void endRequest(String name, String state) {
    Refusal.unless(request(name).getState().equals("ACCEPTED"), "The request is not ACCEPTED");
    request(name).setState(state);
    slots.values().removeIf(slot -> slot.request.equals(name));
  }

  void deleteRequest(String name) {
    Refusal.unless(!request(name).getState().equals("ACCEPTED"), "The request is not finished");
    requests.remove(name);
  }

  /** Does what was due by now, each step at the time when it was due. */
  void catchUp(Instant now) {
    slots.values().removeIf(slot -> slot.isLeaving() && !slot.due.isAfter(now));
    for (Slot slot : slots.values()) {
      if (slot.action.endsWith("CREATING") && slot.status.isEmpty() && !slot.due.isAfter(now)) {
        attempt(slot, now);
      }
      if (slot.action.endsWith("CREATING")
          && slot.status.equals("STAGING")
          && !slot.due.isAfter(now)) {
        slot.action = "NONE";
        slot.status = slot.targetStatus.equals("STOPPED") ? "TERMINATED" : slot.targetStatus;
        slot.errorCode = "";
      }
      if (slot.status.equals("PENDING_STOP") && !slot.isLeaving() && !slot.due.isAfter(now)) {
        slot.status = "TERMINATED";
      }
      maintain(slot, now);
    }
    slots.values().removeIf(slot -> slot.termination.filter(end -> !end.isAfter(now)).isPresent());
  }

  private static void maintain(Slot slot, Instant now) {
    Optional<Instant> begun = slot.maintenance.filter(start -> !start.isAfter(now));
    if (begun.isPresent() && slot.status.matches("RUNNING|REPAIRING")) {
      boolean over = !begun.get().plus(Slot.MAINTENANCE_WINDOW).isAfter(now);
      slot.status = over || slot.migrates() ? "RUNNING" : "REPAIRING";
      slot.maintenance = over ? Optional.empty() : begun;
    }
  }

  /** With repairs on, the VM is made again under the same name, shortages permitting. */
  void preempt(Slot slot) {
    if (slot.template.getProperties().getScheduling().getProvisioningModel().equals("SPOT")
        && config.getInstanceLifecyclePolicy().getDefaultActionOnFailure().equals("DO_NOTHING")) {
      slot.status = "TERMINATED";
      return;
    }
    Repairs.begin(cloud, slot);
    slot.action = "RECREATING";
    slot.status = "";
    slot.reservation = "";
    slot.due = cloud.after(Delay.CREATION);
  }

  private void attempt(Slot slot, Instant now) {
    slot.reservation =
        cloud.reservations.stream()
            .filter(reservation -> reservation.hasRoomFor(slot, cloud))
            .map(Reservation::name)
            .findFirst()
            .orElse("");
    if (slot.reservation.isEmpty() && Reservation.isRequiredBy(slot)) {
      slot.errorCode = Slot.FULL_RESERVATION;
      slot.due = now.plus(cloud.delays.get(Delay.CREATION));
      return;
    } else if (slot.reservation.isEmpty() && shortage != Shortage.NONE) {
      slot.errorCode = shortage.code;
      slot.due = now.plus(cloud.delays.get(Delay.CREATION));
      if (!slot.request.isEmpty() && !shortage.code.isEmpty()) {
        request(slot.request)
            .getStatusBuilder()
            .getLastAttemptBuilder()
            .getErrorBuilder()
            .clearErrors()
            .addErrorsBuilder()
            .setCode(shortage.code)
            .setMessage("Retrying");
      }
      return;
    }
    if (!slot.request.isEmpty()) {
      request(slot.request).setState("SUCCEEDED");
    }
    slot.request = "";
    slot.makeVm(Long.MIN_VALUE + cloud.nextVmId(), slot.due);
    slot.due = slot.due.plus(cloud.delays.get(Delay.BOOT));
  }

  private Slot add(String name) {
    List<Slot> staying = staying();
    String zone =
        keepsToOneZone()
            ? zones().get(0)
            : Collections.min(
                zones(),
                Comparator.comparingLong(
                    candidate ->
                        staying.stream().filter(slot -> slot.zone.equals(candidate)).count()));
    Slot slot =
        new Slot(
            name, zone, cloud.template(config.getInstanceTemplate()), cloud.after(Delay.CREATION));
    slots.put(name, slot);
    return slot;
  }

  private void remove(Slot slot) {
    slot.action = "DELETING";
    slot.due = slot.status.isEmpty() ? cloud.now : cloud.after(Delay.DELETION);
  }

  private String newName() {
    return config.getBaseInstanceName()
        + "-"
        + Strings.padStart(Long.toString(cloud.nextId(), 36), 4, '0');
  }

  private List<String> zones() {
    return location.startsWith("zones/")
        ? List.of(Cloud.last(location))
        : config.getDistributionPolicy().getZonesList().stream()
            .map(zone -> Cloud.last(zone.getZone()))
            .toList();
  }

  private boolean isFlexStart() {
    return cloud
        .template(config.getInstanceTemplate())
        .getProperties()
        .getScheduling()
        .getProvisioningModel()
        .equals("FLEX_START");
  }

  private boolean keepsToOneZone() {
    return config.getDistributionPolicy().getTargetShape().equals("ANY_SINGLE_ZONE");
  }

  private boolean isBulk() {
    return config.getTargetSizePolicy().getMode().equals("BULK");
  }

  private boolean awaitsBulk() {
    return staying().stream().anyMatch(slot -> slot.action.equals("CREATING"));
  }

  private void requireBulkRule(int newSize) {
    int size = staying().size();
    Refusal.unless(
        !isBulk() || size == 0 || newSize <= size, "A group in bulk mode grows only from size 0");
    Refusal.unless(
        !isBulk() || !awaitsBulk() || newSize == 0 || newSize == size,
        "While a bulk operation is in progress, the size can only be set to 0");
  }

  private void requireSizeFree() {
    if (config.getStatus().hasAutoscaler()) {
      throw new Refusal(412, "conditionNotMet", "An autoscaled group cannot be resized");
    }
    Refusal.unless(
        requests.values().stream().noneMatch(request -> request.getState().equals("ACCEPTED")),
        "The target size cannot be set while a resize request is accepted");
  }
}
