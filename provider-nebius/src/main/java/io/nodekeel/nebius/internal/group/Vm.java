package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.Instance;
import io.nodekeel.nebius.internal.offer.Templates;
import io.nodekeel.nebius.internal.rpc.Protos;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.compute.InstanceStatus;
import io.nodekeel.nebius.internal.wire.compute.InstanceStatus.InstanceState;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What we keep of a Compute instance.
 *
 * @param groupId empty if it is in no node group of our cluster
 * @param broken whether Compute reports an error for it
 * @param reserved whether it sits in a capacity block
 * @param image the id of the image that it booted from, or empty
 * @param maintenanceEvent the id of the maintenance that is announced or under way, or empty
 */
record Vm(
    String id,
    String groupId,
    Instance.State state,
    boolean broken,
    boolean preemptible,
    boolean reserved,
    String image,
    String maintenanceEvent,
    Instant createdAt) {
  static final Comparator<Vm> OLDEST_FIRST =
      Comparator.comparing(Vm::createdAt).thenComparing(Vm::id);

  private static final String SCHEME = "nebius://";
  private static final Pattern PROVIDER_ID = Pattern.compile(SCHEME + "(computeinstance-[\\w-]+)");

  static Vm of(io.nodekeel.nebius.internal.wire.compute.Instance instance, String clusterId) {
    ResourceMetadata metadata = instance.getMetadata();
    String groupId =
        metadata.getLabelsOrDefault(
            "mk8s-node-group-id", metadata.getLabelsOrDefault(Templates.GROUP_LABEL, ""));
    boolean ours = metadata.getLabelsOrDefault("mk8s-cluster-id", clusterId).equals(clusterId);
    return new Vm(
        metadata.getId(),
        ours ? groupId : "",
        stateOf(instance.getStatus()),
        instance.getStatus().getState() == InstanceState.ERROR,
        instance.getSpec().hasPreemptible(),
        !instance.getStatus().getReservationId().isEmpty(),
        instance.getSpec().getBootDisk().getManagedDisk().getSpec().getSourceImageId(),
        instance.getStatus().getMaintenanceEventId(),
        Protos.instant(metadata.getCreatedAt()));
  }

  /** Empty if the provider ID is not that of a Nebius instance. */
  static Optional<String> idIn(String providerId) {
    Matcher parts = PROVIDER_ID.matcher(providerId);
    return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
  }

  static String providerId(String id) {
    return SCHEME + id;
  }

  static boolean isLive(String id, Map<String, Vm> existing) {
    Vm vm = existing.get(id);
    return vm != null && vm.isLive();
  }

  static List<Vm> liveIn(String groupId, Collection<Vm> vms) {
    return vms.stream().filter(vm -> vm.groupId().equals(groupId) && vm.isLive()).toList();
  }

  boolean isLive() {
    return state != Instance.State.DELETING;
  }

  boolean isRunning() {
    return state == Instance.State.RUNNING;
  }

  Vm deleting() {
    return new Vm(
        id,
        groupId,
        Instance.State.DELETING,
        false,
        preemptible,
        reserved,
        image,
        maintenanceEvent,
        createdAt);
  }

  private static Instance.State stateOf(InstanceStatus status) {
    return switch (status.getState()) {
      case CREATING, STARTING -> Instance.State.CREATING;
      case RUNNING, UPDATING -> Instance.State.RUNNING;
      case DELETING -> Instance.State.DELETING;
      case ERROR -> Instance.State.STOPPED;
      case STOPPING, STOPPED -> stoppedState(status);
      // The engine leaves such an instance alone, which is safe for a state that we do not know.
      case UNSPECIFIED, UNRECOGNIZED -> Instance.State.REPAIRING;
    };
  }

  /** A stop is not final during maintenance, or while an operation such as a start is under way. */
  private static Instance.State stoppedState(InstanceStatus status) {
    if (!status.getMaintenanceEventId().isEmpty()) {
      return Instance.State.REPAIRING;
    }
    return status.getState() == InstanceState.STOPPED && status.getReconciling()
        ? Instance.State.CREATING
        : Instance.State.STOPPED;
  }
}
