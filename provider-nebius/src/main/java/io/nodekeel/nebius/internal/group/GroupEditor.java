package io.nodekeel.nebius.internal.group;

import com.google.rpc.Code;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState.GrowthFailure;
import io.nodekeel.nebius.internal.rpc.Expiry;
import io.nodekeel.nebius.internal.rpc.Host;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.UpdateNodeGroupRequest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and updates one group, and follows the operation that an update starts.
 *
 * <p>The service merges an update into the group, and clears only what the reset mask names. Each
 * update therefore holds the size, perhaps the labels, and nothing else, under a constant mask. It
 * carries the version of the very read that it was decided on.
 */
final class GroupEditor {
  private static final Logger LOG = LoggerFactory.getLogger(GroupEditor.class);
  private static final String COUNT = "spec.fixed_node_count";
  private static final String LABELS = "metadata.labels";

  /** How long a read may go on showing the group as it was before an accepted update. */
  private static final Duration READ_LAG = Duration.ofMinutes(2);

  /**
   * An operation may never end, so after this long an update is tried again, which may abort it.
   */
  private static final Duration LONGEST_BLOCK = Duration.ofMinutes(2);

  /** What we know the group to be, in place of reads up to {@code staleVersion}. */
  private record ExpectedGroup(GroupResource group, long staleVersion, Instant since) {}

  private final String id;
  private final NebiusApi api;
  private final ClusterCache cache;
  private final Clock clock;
  private @Nullable ExpectedGroup known;
  private @Nullable String operationId;
  private @Nullable GrowthFailure failure;
  private @Nullable Instant blockedSince;
  private boolean lookedForOperation;

  GroupEditor(String id, NebiusApi api, ClusterCache cache, Clock clock) {
    this.id = id;
    this.api = api;
    this.cache = cache;
    this.clock = clock;
  }

  /** Asks the service for the group. */
  GroupResource read() throws CloudException {
    GroupResource group = new GroupResource(api.group(id));
    if (!isStale(group)) {
      known = new ExpectedGroup(group, group.version() - 1, clock.instant());
    }
    return group;
  }

  /** A read, with any later spec that we have written or seen. */
  GroupResource corrected(GroupResource group) {
    return known != null && isStale(group) ? group.specifiedAs(known.group()) : group;
  }

  void resize(GroupResource group, int count, String key) throws CloudException {
    try {
      update(group, spec -> spec.setFixedNodeCount(count), null, COUNT, key);
    } catch (CloudException e) {
      // If an attempt lost its reply and the service forgot its key, the next collided with it.
      if (e.error().kind() != CloudError.Kind.CONFLICT || read().count() != count) {
        throw e;
      }
    }
  }

  /**
   * Turns Nebius's autoscaler off and saves its bounds in the same update, so that no crash can
   * lose them.
   */
  void adopt(GroupResource group, int count) throws CloudException {
    Bounds bounds = group.autoscaling().orElseThrow();
    // Logged before the call, since the update may take effect without a reply.
    LOG.warn(
        "Adopting node group {}: NEBIUS'S OWN AUTOSCALER IS NOW OFF for it, and its size is fixed at"
            + " {} until Nodekeel changes it. Its bounds of {} are saved in its label {}. To undo"
            + " this, run with 'provider.groups.{}.hand-back: true'.",
        group,
        count,
        bounds,
        GroupResource.BOUNDS_LABEL,
        group.name());
    update(
        group,
        spec -> spec.setFixedNodeCount(count),
        labels -> labels.put(GroupResource.BOUNDS_LABEL, bounds.toLabel()),
        COUNT + ",spec.autoscaling",
        newKey());
  }

  /**
   * A maximum below the count would have Nebius remove nodes of its own choice, so it is raised.
   */
  void handBack(GroupResource group, Bounds saved) throws CloudException {
    Bounds bounds = new Bounds(saved.min(), Math.max(saved.max(), group.count()));
    update(
        group,
        spec ->
            spec.setAutoscaling(
                NodeGroupAutoscalingSpec.newBuilder()
                    .setMinNodeCount(bounds.min())
                    .setMaxNodeCount(bounds.max())),
        labels -> labels.remove(GroupResource.BOUNDS_LABEL),
        // A bound of 0 and an empty map are not sent, so only the mask can tell of them.
        COUNT + ",spec.autoscaling.(min_node_count,max_node_count)," + LABELS,
        newKey());
    LOG.warn("Handed node group {} back to Nebius's autoscaler, with bounds of {}.", group, bounds);
  }

  void raiseAlarm(GroupResource group, String lostInstance) throws CloudException {
    update(
        group,
        spec -> spec.setFixedNodeCount(group.count()),
        labels -> labels.put(GroupResource.ALARM_LABEL, "v1-" + lostInstance),
        COUNT,
        newKey());
  }

  /** The operation that the service refuses other updates for. */
  Optional<String> blockingOperation() {
    return Optional.ofNullable(
        blockedSince != null && Expiry.isWithin(blockedSince, LONGEST_BLOCK, clock.instant())
            ? operationId
            : null);
  }

  Optional<GrowthFailure> operationFailure() {
    return Optional.ofNullable(failure);
  }

  /**
   * Reads the operation under way, if any. The group can be described without, so a failure waits
   * for the next read.
   *
   * @param growing whether to look, once, for an operation that an earlier process started
   */
  void followOperation(boolean growing) {
    try {
      if (operationId != null) {
        note(api.operation(Host.MK8S, operationId));
      } else if (growing && !lookedForOperation) {
        api.runningOperation(id).ifPresent(this::note);
        lookedForOperation = true;
      }
    } catch (CloudException e) {
      LOG.debug("Cannot read the operation of {}: {}", id, e.error());
      // Finished operations are purged, and one that we may not read must not block for ever.
      if (!e.error().kind().isRetryable()) {
        operationId = null;
        lookedForOperation = true;
      }
    }
  }

  private void update(
      GroupResource group,
      UnaryOperator<NodeGroupSpec.Builder> setSize,
      @Nullable Consumer<Map<String, String>> editLabels,
      String mask,
      String key)
      throws CloudException {
    ResourceMetadata stored = group.message().getMetadata();
    // The labels are replaced whole if any is sent, and kept if none is.
    Map<String, String> labels = new TreeMap<>(stored.getLabelsMap());
    ResourceMetadata.Builder metadata =
        ResourceMetadata.newBuilder()
            .setId(id)
            .setParentId(stored.getParentId())
            .setName(stored.getName())
            .setResourceVersion(stored.getResourceVersion());
    if (editLabels != null) {
      editLabels.accept(labels);
      metadata.putAllLabels(labels);
    }
    // toBuilder keeps the fields that we do not know.
    NodeGroupSpec whole = setSize.apply(group.message().getSpec().toBuilder()).build();
    UpdateNodeGroupRequest sparse =
        UpdateNodeGroupRequest.newBuilder()
            .setMetadata(metadata)
            .setSpec(setSize.apply(NodeGroupSpec.newBuilder()))
            .build();
    send(sparse, sparse.toBuilder().setSpec(whole).build(), mask, key);
    var updated =
        group.message().toBuilder()
            .setSpec(whole)
            .setMetadata(stored.toBuilder().clearLabels().putAllLabels(labels));
    known = new ExpectedGroup(new GroupResource(updated.build()), group.version(), clock.instant());
  }

  private void send(
      UpdateNodeGroupRequest sparse, UpdateNodeGroupRequest whole, String mask, String key)
      throws CloudException {
    try {
      Operation operation = api.updateGroup(sparse, whole, mask, key);
      NebiusApi.requireNotFailed(operation);
      blockedSince = null;
      lookedForOperation = true;
      note(operation);
    } catch (CloudException e) {
      if (e.error().kind() == CloudError.Kind.TRANSIENT) {
        cache.invalidate();
      } else if (e.error().kind() == CloudError.Kind.CONFLICT) {
        lookedForOperation = false;
        followOperation(/* growing= */ true);
        blockedSince = operationId == null ? null : clock.instant();
      }
      throw e;
    }
  }

  private void note(Operation operation) {
    operationId = operation.hasStatus() ? null : operation.getId();
    GrowthFailures.inOperation(operation, clock.instant()).ifPresent(latest -> failure = latest);
    if (operation.getStatus().getCode() != Code.OK_VALUE) {
      // The update may or may not have been stored.
      known = null;
      cache.invalidate();
    }
  }

  /** For an update that the engine did not ask for. Its version keeps it from happening twice. */
  static String newKey() {
    return UUID.randomUUID().toString();
  }

  private boolean isStale(GroupResource group) {
    return known != null
        && group.version() <= known.staleVersion()
        && Expiry.isWithin(known.since(), READ_LAG, clock.instant());
  }
}
