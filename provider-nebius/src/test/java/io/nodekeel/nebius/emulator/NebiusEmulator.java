package io.nodekeel.nebius.emulator;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import io.nodekeel.nebius.internal.wire.common.PreflightCheckDiagnostic;
import io.nodekeel.nebius.internal.wire.common.PreflightCheckDiagnostic.Severity;
import io.nodekeel.nebius.internal.wire.compute.InstanceStatus.InstanceState;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import java.math.BigDecimal;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;

/**
 * One Managed Kubernetes cluster and its project, served over gRPC on loopback. Thread-safe.
 *
 * <p>It has no timers: what it shows follows from the clock. On the system clock, {@linkplain
 * #setDelay shorten its delays}.
 *
 * <pre>{@code
 * try (NebiusEmulator nebius = NebiusEmulator.start(clock)) {
 *   String id = nebius.addGroup(GroupDefinition.of("train", "gpu-h100-sxm", "8gpu-128vcpu-1600gb"));
 *   Settings settings = Settings.of(nebius.providerSettings())
 *       .overriddenBy(Settings.of(Map.of("provider.groups.train.max-size", 4)));
 * }
 * }</pre>
 */
public final class NebiusEmulator implements AutoCloseable {
  public static final String CLUSTER_ID = "mk8scluster-e00emulated";
  public static final String PROJECT_ID = "project-e00emulated";
  public static final String TENANT_ID = "tenant-e00emulated";
  public static final String REGION = "eu-north1";

  /** The cloud-init text of a group, unless its definition gives another. */
  public static final String CLOUD_INIT = "password: not-for-the-logs";

  private static final String MAINTENANCE_CONDITION = "NebiusMaintenanceScheduled";
  private static final Duration A_CENTURY = Duration.ofDays(36_500);

  private final Cloud cloud;
  private final Iam iam;
  private final Gate gate;
  private final Mk8s mk8s;
  private final Compute compute;
  private final Hosts hosts;
  private final String token;
  private final boolean plaintext;

  private NebiusEmulator(Clock clock, ServerCredentials security) {
    cloud = new Cloud(clock);
    iam = new Iam(cloud);
    gate = new Gate(cloud, iam);
    mk8s = new Mk8s(cloud);
    compute = new Compute(cloud);
    token = iam.issue(A_CENTURY);
    plaintext = security instanceof InsecureServerCredentials;
    hosts = new Hosts(cloud, gate, iam, mk8s, compute, security);
  }

  public static NebiusEmulator start(Clock clock) {
    return new NebiusEmulator(clock, InsecureServerCredentials.create());
  }

  public static NebiusEmulator startWithTls(Clock clock, KeyManager... keys) {
    return new NebiusEmulator(clock, TlsServerCredentials.newBuilder().keyManager(keys).build());
  }

  /** A new, mutable map that points the provider here with a valid token. It opts no group in. */
  public Map<String, String> providerSettings() {
    Map<String, String> settings = new TreeMap<>();
    settings.put("provider.name", "nebius");
    settings.put("provider.cluster-id", CLUSTER_ID);
    settings.put("provider.parent-id", PROJECT_ID);
    settings.put("provider.iam-token", token);
    settings.put("provider.plaintext", String.valueOf(plaintext));
    settings.put("provider.retry-pause", "0s");
    hosts
        .addresses()
        .forEach((host, address) -> settings.put("provider.endpoints." + host, address));
    return settings;
  }

  /** Returns the group's id. */
  public String addGroup(GroupDefinition definition) {
    return read(
        () -> {
          Group group = new Group(cloud, definition);
          cloud.groups.put(group.id, group);
          return group.id;
        });
  }

  public GroupView group(String groupId) {
    return read(
        () -> {
          Group group = cloud.group(groupId);
          NodeGroupSpec spec = group.stored.getSpec();
          NodeGroupAutoscalingSpec bounds = spec.getAutoscaling();
          return new GroupView(
              group.target(),
              spec.hasAutoscaling()
                  ? ImmutableList.of((int) bounds.getMinNodeCount(), (int) bounds.getMaxNodeCount())
                  : ImmutableList.of(),
              ImmutableMap.copyOf(group.stored.getMetadata().getLabelsMap()),
              group.stored.getMetadata().getResourceVersion(),
              spec.toBuilder().clearSize().build().toByteString(),
              cloud.vms.values().stream()
                  .filter(vm -> vm.group.equals(group))
                  .map(vm -> Vm.SCHEME + vm.id)
                  .collect(toImmutableList()));
        });
  }

  /** The state of each of the group's instances that is not being deleted, oldest first. */
  public ImmutableMap<String, String> instanceStates(String groupId) {
    return read(
        () ->
            cloud.vms.values().stream()
                .filter(vm -> vm.group.id.equals(groupId) && !vm.is(InstanceState.DELETING))
                .collect(
                    toImmutableMap(
                        vm -> Vm.SCHEME + vm.id,
                        vm ->
                            vm.joined || !vm.is(InstanceState.RUNNING)
                                ? vm.message.getStatus().getState().name()
                                : "JOINING")));
  }

  /** The instances that should be ready nodes now. Poll it to keep a cluster's nodes in step. */
  public List<EmulatedNode> nodes() {
    return read(
        () ->
            cloud.vms.values().stream()
                .filter(vm -> vm.joined && vm.is(InstanceState.RUNNING))
                .map(Vm::asNode)
                .toList());
  }

  /** The calls that have come since this was last asked. */
  public List<Call> takeCalls() {
    return read(
        () -> {
          List<Call> calls = List.copyOf(gate.calls);
          gate.calls.clear();
          return calls;
        });
  }

  public void enable(Quirk quirk) {
    change(() -> cloud.quirks.add(quirk));
  }

  public void setDelay(Delay delay, Duration length) {
    change(() -> cloud.delays.put(delay, length));
  }

  public VictimOrder victimOrder() {
    return read(() -> cloud.victimOrder);
  }

  public void setVictimOrder(VictimOrder order) {
    change(() -> cloud.victimOrder = order);
  }

  /** Applies to new instances, and to orders that have none yet. */
  public void setShortage(String groupId, Shortage shortage) {
    change(() -> cloud.group(groupId).setShortage(shortage));
  }

  /** Makes the next {@code times} calls that match go wrong. */
  public void inject(CallFault fault, int times, Predicate<Call> matches) {
    change(() -> gate.injections.add(new Gate.Injection(matches, fault, times)));
  }

  public void inject(CallFault fault, int times, Method method) {
    inject(fault, times, call -> call.method() == method);
  }

  /** Makes listings go on showing the present. */
  public void freezeListings() {
    change(() -> pagers().forEach(pager -> pager.setFrozen(true)));
  }

  /** Makes listings skip a group or an instance, which can still be read by id. */
  public void hideFromListings(String groupOrProviderId) {
    change(
        () -> {
          mk8s.pager.skipped = group -> group.getMetadata().getId().equals(groupOrProviderId);
          compute.pager.skipped =
              instance -> groupOrProviderId.equals(Vm.SCHEME + instance.getMetadata().getId());
        });
  }

  /** Makes listings go round in a circle. */
  public void repeatPageTokens() {
    change(() -> pagers().forEach(pager -> pager.repeatsToken = true));
  }

  /** Makes a deletion be accepted, and its operation fail. */
  public void failDeletionLate(String providerId) {
    change(() -> compute.failingLate.add(vm(providerId).id));
  }

  /** Ends injected faults, and those of listings and deletions. */
  public void heal() {
    change(
        () -> {
          gate.injections.clear();
          compute.failingLate.clear();
          for (Pager<?> pager : pagers()) {
            pager.setFrozen(false);
            pager.repeatsToken = false;
            pager.skipped = item -> false;
          }
        });
  }

  public void preempt(String providerId) {
    stop(providerId, InstanceState.STOPPED, "");
  }

  public void stopForMaintenance(String providerId) {
    stop(providerId, InstanceState.STOPPED, "maintenance-e00emulated");
  }

  /**
   * Announces maintenance, or moves its deadline. The instance is stopped then, if it still runs.
   */
  public void scheduleMaintenance(String providerId, Instant deadline) {
    change(
        () -> {
          Vm vm = vm(providerId);
          String eventId = "maintenance-" + vm.id;
          compute.maintenance.put(eventId, deadline);
          vm.message.getStatusBuilder().setMaintenanceEventId(eventId);
          vm.conditions.add(MAINTENANCE_CONDITION);
          cloud.agenda.after(
              Duration.between(cloud.agenda.now(), deadline),
              () -> {
                if (vm.is(InstanceState.RUNNING)
                    && deadline.equals(compute.maintenance.get(eventId))) {
                  vm.set(InstanceState.STOPPED);
                  vm.group.lose(vm, /* replaced= */ false);
                }
              });
        });
  }

  /** Calls maintenance off, or finishes it and starts the instance again. */
  public void endMaintenance(String providerId) {
    change(
        () -> {
          Vm vm = vm(providerId);
          compute.maintenance.remove(vm.message.getStatus().getMaintenanceEventId());
          vm.message.getStatusBuilder().clearMaintenanceEventId();
          vm.conditions.remove(MAINTENANCE_CONDITION);
          vm.group.restart(vm);
        });
  }

  /** Makes a condition of the instance's node true, such as {@code NebiusGPUError}. */
  public void raiseCondition(String providerId, String type) {
    change(() -> vm(providerId).conditions.add(type));
  }

  /** Has the instance count against a capacity block. */
  public void placeInBlock(String providerId) {
    change(
        () ->
            vm(providerId)
                .message
                .getStatusBuilder()
                .setReservationId("capacityblockgroup-e00emulated"));
  }

  /**
   * Moves the group to the next node version. Its nodes count as outdated, and stay until {@link
   * #replaceOutdatedNodes}, as if their drains were held up.
   */
  public void upgrade(String groupId) {
    change(() -> cloud.group(groupId).upgrade());
  }

  /** Lets a rollout replace this many nodes, oldest first. */
  public void replaceOutdatedNodes(String groupId, int count) {
    change(() -> cloud.group(groupId).replaceOutdated(count));
  }

  /** Has the group's later instances boot from a new image, without a rollout. */
  public void publishImage(String groupId) {
    change(() -> cloud.group(groupId).image = cloud.newId("computeimage"));
  }

  /** Sets the Spot price as a share of the regular one. It starts at 0.5. */
  public void setSpotShare(double share) {
    change(() -> cloud.market.spotShare = BigDecimal.valueOf(share));
  }

  /** Adds or changes a pricing policy, which is blocked while the Spot price is above its cap. */
  public void setPricingPolicy(String id, boolean blocked) {
    change(() -> cloud.market.blockedByPolicy.put(id, blocked));
  }

  public void addGpuCluster(String id, String fabric) {
    change(() -> cloud.market.fabricsByGpuCluster.put(id, fabric));
  }

  /** Adds or replaces a row of advice. Only {@link #setShortage} decides what can really be had. */
  public void advise(AdviceDefinition row) {
    change(() -> cloud.market.advise(row));
  }

  /** Adds or replaces a row of the tenant's or the project's quotas. It is shown, not enforced. */
  public void setQuota(String ownerId, String region, String name, OptionalLong limit, long usage) {
    change(() -> cloud.market.setQuota(ownerId, region, name, limit, usage));
  }

  public void installKarpenter() {
    change(() -> mk8s.karpenter = true);
  }

  /** Has the preflight check of a group object, with an error or else a warning. */
  public void objectInPreflight(String groupId, boolean error, String summary) {
    change(
        () ->
            mk8s.diagnosticsByGroup.put(
                groupId,
                PreflightCheckDiagnostic.newBuilder()
                    .setSeverity(error ? Severity.ERROR : Severity.WARNING)
                    .setSummary(summary)
                    .build()));
  }

  /** Puts an instance in the state ERROR. */
  public void breakInstance(String providerId) {
    stop(providerId, InstanceState.ERROR, "");
  }

  /** Deletes an instance as an operator might; the group replaces it. */
  public void deleteInstance(String providerId) {
    change(() -> compute.delete(vm(providerId)));
  }

  /** Deletes a group and its instances at once. */
  public void deleteGroup(String groupId) {
    change(() -> cloud.vms.values().removeIf(vm -> vm.group.id.equals(groupId)));
    change(() -> cloud.groups.remove(groupId));
  }

  /** Resizes a group as an operator would or, if it is on, Nebius's autoscaler. */
  public void resize(String groupId, int count) {
    change(
        () -> {
          Group group = cloud.group(groupId);
          if (group.stored.getSpec().hasAutoscaling()) {
            group.autoscaleTo(count);
          } else {
            group.update(
                group.stored.getSpec().toBuilder().setFixedNodeCount(count).build(),
                Map.copyOf(group.stored.getMetadata().getLabelsMap()));
          }
        });
  }

  /** Replaces a group's labels, as an operator might. */
  public void setLabels(String groupId, Map<String, String> labels) {
    change(() -> cloud.group(groupId).update(cloud.group(groupId).stored.getSpec(), labels));
  }

  /** Makes the group's status tell of a rollout with this many nodes to go. */
  public void setOutdatedNodes(String groupId, int count) {
    change(
        () -> {
          cloud.group(groupId).outdatedNodes = count;
          cloud.group(groupId).reconcile();
        });
  }

  /** Makes an RSA key the service account's, and returns the text of its credentials file. */
  public String authorize(KeyPair keys) {
    return read(() -> iam.authorize(keys));
  }

  public String issueToken() {
    return read(() -> iam.issue(A_CENTURY));
  }

  /** Every token so far, for checks that none is shown. */
  public Set<String> issuedTokens() {
    return read(iam::issued);
  }

  public void revokeTokens() {
    change(iam::revokeAll);
  }

  @Override
  public void close() {
    hosts.close();
  }

  private void stop(String providerId, InstanceState state, String maintenanceId) {
    change(
        () -> {
          Vm vm = vm(providerId);
          vm.message.getStatusBuilder().setState(state).setMaintenanceEventId(maintenanceId);
          vm.group.lose(
              vm, maintenanceId.isEmpty() && cloud.has(Quirk.PREEMPTED_INSTANCES_ARE_REPLACED));
        });
  }

  private Vm vm(String providerId) {
    return cloud.vm(providerId.substring(Vm.SCHEME.length()));
  }

  private List<Pager<?>> pagers() {
    return List.of(mk8s.pager, compute.pager);
  }

  private <T> T read(Supplier<T> look) {
    synchronized (cloud) {
      cloud.agenda.catchUp();
      return look.get();
    }
  }

  private void change(Runnable action) {
    synchronized (cloud) {
      cloud.agenda.catchUp();
      action.run();
    }
  }
}
