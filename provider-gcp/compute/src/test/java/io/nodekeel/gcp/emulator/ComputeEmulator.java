package io.nodekeel.gcp.emulator;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.gson.Gson;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One project of Compute Engine, with its prices, GKE cluster and permissions, served over HTTP on
 * loopback. It has no timers: whatever is due on its clock happens when it is next asked anything.
 * Groups go by the provider's ids. Thread-safe.
 */
public final class ComputeEmulator implements AutoCloseable {
  public static final String PROJECT = "emulated-project";
  public static final String REGION = "us-central1";
  public static final String ZONE = "us-central1-a";
  public static final String GKE_CLUSTER = "emulated-cluster";
  public static final String TOKEN = "ya29.emulated-secret-token";

  /** The secret in the template of every group that {@link #addGroup} adds. */
  public static final String USER_DATA = "join-token: not-for-the-logs";

  private final Cloud cloud;
  private final Server server;

  private ComputeEmulator(Clock clock) {
    cloud = new Cloud(clock);
    server = new Server(cloud);
  }

  public static ComputeEmulator start(Clock clock) {
    return new ComputeEmulator(clock);
  }

  public String endpoint() {
    return server.url();
  }

  /** The autoscaler's settings that lead here. They opt no group in. */
  public Map<String, String> providerSettings() {
    return Map.of(
        "provider.name",
        "gcp",
        "provider.project",
        PROJECT,
        "provider.locations",
        ZONE + "," + REGION,
        "provider.endpoint",
        endpoint(),
        "provider.access-token",
        TOKEN,
        "provider.poll-pause",
        "0s");
  }

  /** Returns the group's id. */
  public String addGroup(GroupDefinition definition) {
    return get(
        () -> {
          String name = "template-" + cloud.nextId();
          String scope =
              definition.location.startsWith("regions/") ? definition.location : "global";
          cloud.addTemplate(
              scope,
              InstanceTemplate.newBuilder()
                  .setName(name)
                  .setProperties(definition.template)
                  .build());
          return cloud
              .addGroup(
                  definition.location,
                  definition
                      .group
                      .setInstanceTemplate(scope + "/instanceTemplates/" + name)
                      .build())
              .id();
        });
  }

  public List<String> groupIds() {
    return get(() -> cloud.groups.values().stream().map(Mig::id).toList());
  }

  public InstanceGroupManager group(String groupId) {
    return get(() -> find(groupId).render());
  }

  public int targetSize(String groupId) {
    return group(groupId).getTargetSize();
  }

  /**
   * The provider IDs of all the group's instances, with or without a VM, sorted. Those that a
   * regional group has queued have none yet.
   */
  public List<String> instances(String groupId) {
    return get(
        () ->
            find(groupId).slots.values().stream()
                .filter(slot -> slot.request.isEmpty() || !groupId.endsWith("_" + REGION))
                .map(Slot::providerId)
                .sorted()
                .toList());
  }

  /** The status of each of the group's instances that is not being deleted: empty without a VM. */
  public ImmutableMap<String, String> instanceStatuses(String groupId) {
    return get(
        () ->
            find(groupId).staying().stream()
                .collect(toImmutableMap(Slot::providerId, slot -> slot.status)));
  }

  /** The VMs of all groups that run and are not being deleted. */
  public List<EmulatedVm> runningVms() {
    return get(
        () ->
            cloud.groups.values().stream()
                .flatMap(
                    group ->
                        group.staying().stream()
                            .filter(slot -> slot.status.equals("RUNNING"))
                            .map(slot -> slot.asVm(group.id())))
                .toList());
  }

  public List<InstanceTemplate> templates() {
    return get(() -> List.copyOf(cloud.templates.values()));
  }

  /** The states of the group's resize requests, oldest first. */
  public List<String> resizeRequests(String groupId) {
    return get(
        () -> find(groupId).requests.values().stream().map(request -> request.getState()).toList());
  }

  /** The calls since this was last asked, or the last 10,000 of them. */
  public List<Call> takeCalls() {
    return get(
        () -> {
          List<Call> taken = List.copyOf(server.calls);
          server.calls.clear();
          return taken;
        });
  }

  public void setDelay(Delay delay, Duration length) {
    run(() -> cloud.delays.put(delay, length));
  }

  public void setPageSize(int size) {
    run(() -> server.routes.pageSize = size);
  }

  public void setShortage(String groupId, Shortage shortage) {
    run(() -> find(groupId).shortage = shortage);
  }

  /** Spoils the next so many calls that match. */
  public void inject(CallFault fault, int times, Predicate<Call> matches) {
    run(() -> server.inject(fault, times, matches));
  }

  /** Groups and their instances go on being shown as they are now. */
  public void freezeListings() {
    run(server.routes::freeze);
  }

  public void repeatPageTokens() {
    run(() -> server.routes.repeatsPageTokens = true);
  }

  /** Ends all faults and shortages. */
  public void heal() {
    run(
        () -> {
          server.heal();
          cloud.groups.values().forEach(group -> group.shortage = Shortage.NONE);
        });
  }

  /**
   * Takes a VM away. Its group makes it again under the same name, shortages permitting. A Spot
   * group whose repairs are off leaves it stopped.
   */
  public void preempt(String providerId) {
    run(
        () -> {
          Slot slot = cloud.slot(providerId);
          Iterables.find(cloud.groups.values(), group -> group.slots.containsValue(slot))
              .preempt(slot);
        });
  }

  /** Begins a graceful shutdown, after which the VM stays stopped. */
  public void shutDown(String providerId, Duration grace) {
    run(
        () -> {
          Slot slot = cloud.slot(providerId);
          slot.status = "PENDING_STOP";
          slot.stopRequested = cloud.now;
          slot.due = cloud.now.plus(grace);
        });
  }

  /** Announces host maintenance. A VM that cannot migrate is down for its four hours. */
  public void scheduleMaintenance(String providerId, Instant start) {
    run(() -> cloud.slot(providerId).maintenance = Optional.of(start));
  }

  /**
   * Gives the group an edited copy of its template, and leaves its VMs. Returns the copy's name.
   */
  public String changeTemplate(String groupId, Consumer<InstanceProperties.Builder> edit) {
    return get(
        () -> {
          Mig group = find(groupId);
          InstanceTemplate.Builder copy =
              cloud.template(group.config.getInstanceTemplate()).toBuilder()
                  .setName("template-" + cloud.nextId());
          edit.accept(copy.getPropertiesBuilder());
          cloud.addTemplate("global", copy.build());
          group.setTemplate("global/instanceTemplates/" + copy.getName());
          return copy.getName();
        });
  }

  /**
   * Adds a VM to the group's standby pool, and returns its provider ID.
   *
   * @param targetStatus {@code STOPPED} or {@code SUSPENDED}
   */
  public String addStandby(String groupId, String targetStatus) {
    return get(() -> find(groupId).addStandby(targetStatus).providerId());
  }

  /** Holds capacity in {@link #ZONE}. If it is {@code specific}, only VMs that name it use it. */
  public void addReservation(String name, String machineType, int count, boolean specific) {
    run(() -> cloud.reservations.add(new Reservation(name, machineType, count, specific)));
  }

  /** Sets what the region reports. It limits nothing; {@link Shortage#QUOTA} does. */
  public void setQuota(String metric, double limit, double usage) {
    run(
        () ->
            server.project.quotas.put(
                metric, Wire.object("metric", metric, "limit", limit, "usage", usage)));
  }

  /** Has the capacity advice call more Spot VMs than these unlikely. It limits nothing. */
  public void setObtainable(String machineType, int count) {
    run(() -> server.project.advice.obtainable.put(machineType, count));
  }

  /** Adds to the history of a machine type's Spot price. */
  public void setSpotPrice(String machineType, Instant from, String dollarsPerHour) {
    run(() -> server.project.advice.setSpotPrice(machineType, from, dollarsPerHour));
  }

  /** Adds a SKU of one region to the catalogue, which has those of N2, A2, A3 High, A4 and G4. */
  public void addSku(String description, String region, String unit, String dollars) {
    run(() -> server.project.skus.add(description, List.of(region), unit, dollars));
  }

  /** Adds a node pool to {@link #GKE_CLUSTER}, or changes it. */
  public void setGkeAutoscaling(String nodePool, boolean on) {
    run(() -> server.project.nodePools.put(nodePool, on));
  }

  public void setGkeAutoProvisioning(boolean on) {
    run(() -> server.project.autoProvisioning = on);
  }

  /** Takes permissions, such as {@code compute.instances.list}, from the account for good. */
  public void revoke(String... permissions) {
    run(() -> Collections.addAll(server.project.permissions.revoked, permissions));
  }

  /** As someone else would. */
  public void resize(String groupId, int size) {
    run(() -> find(groupId).resize(size));
  }

  /** As someone else would. */
  public void addResizeRequest(String groupId, String name, int count) {
    run(
        () ->
            find(groupId)
                .addRequest(
                    InstanceGroupManagerResizeRequest.newBuilder()
                        .setName(name)
                        .setResizeBy(count)
                        .build()));
  }

  /** Ends the group's open resize requests with this error code. */
  public void failResizeRequests(String groupId, String code) {
    run(
        () -> {
          Mig group = find(groupId);
          group.requests.forEach(
              (name, request) -> {
                if (request.getState().equals("ACCEPTED")) {
                  group.endRequest(name, "FAILED");
                  request
                      .getStatusBuilder()
                      .getErrorBuilder()
                      .addErrorsBuilder()
                      .setCode(code)
                      .setMessage("Given up");
                }
              });
        });
  }

  public void editGroup(String groupId, Consumer<InstanceGroupManager.Builder> edit) {
    run(() -> edit.accept(find(groupId).config));
  }

  public void deleteGroup(String groupId) {
    run(() -> cloud.groups.values().remove(find(groupId)));
  }

  /** Adds the Resource Manager tag {@code PARENT/KEY/VALUE}. */
  public void addTag(String name, long keyId, long valueId) {
    run(
        () ->
            server.tags.put(
                name,
                new Gson()
                    .toJson(Map.of("parent", "tagKeys/" + keyId, "name", "tagValues/" + valueId))));
  }

  /** Lets an RSA key sign in, and returns its key file. */
  public String authorize(KeyPair keys) {
    return get(() -> server.gate.authorize(keys));
  }

  @Override
  public void close() {
    server.close();
  }

  private Mig find(String groupId) {
    return cloud.groups.values().stream()
        .filter(group -> group.id().equals(groupId))
        .findFirst()
        .orElseThrow(() -> new NoSuchElementException("there is no group " + groupId));
  }

  private <T> T get(Supplier<T> reader) {
    synchronized (cloud) {
      cloud.catchUp();
      return reader.get();
    }
  }

  private void run(Runnable change) {
    synchronized (cloud) {
      cloud.catchUp();
      change.run();
    }
  }
}
