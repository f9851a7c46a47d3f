package io.nodekeel.nebius.emulator;

import com.google.rpc.Code;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.common.PreflightCheckContext;
import io.nodekeel.nebius.internal.wire.common.PreflightCheckDiagnostic;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.mk8s.Cluster;
import io.nodekeel.nebius.internal.wire.mk8s.GetClusterRequest;
import io.nodekeel.nebius.internal.wire.mk8s.Karpenter;
import io.nodekeel.nebius.internal.wire.mk8s.ListNodeGroupsRequest;
import io.nodekeel.nebius.internal.wire.mk8s.ListNodeGroupsResponse;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroup;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.PreflightCheckNodeGroupRequest;
import io.nodekeel.nebius.internal.wire.mk8s.PreflightCheckNodeGroupResponse;
import io.nodekeel.nebius.internal.wire.mk8s.UpdateNodeGroupRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cluster and node group services. */
final class Mk8s {
  final Pager<NodeGroup> pager;
  final Map<String, PreflightCheckDiagnostic> diagnosticsByGroup = new HashMap<>();
  boolean karpenter;

  private final Cloud cloud;

  Mk8s(Cloud cloud) {
    this.cloud = cloud;
    pager = new Pager<>(cloud, () -> cloud.groups.values().stream().map(Group::describe).toList());
  }

  Cluster cluster(GetClusterRequest request) {
    requireCluster(request.getId());
    Cluster.Builder cluster = Cluster.newBuilder();
    if (karpenter) {
      cluster
          .getSpecBuilder()
          .getControlPlaneBuilder()
          .setKarpenter(Karpenter.getDefaultInstance());
    }
    return cluster
        .setMetadata(
            ResourceMetadata.newBuilder()
                .setId(request.getId())
                .setParentId(NebiusEmulator.PROJECT_ID))
        .build();
  }

  ListNodeGroupsResponse list(ListNodeGroupsRequest request) {
    requireCluster(request.getParentId());
    Pager.Page<NodeGroup> page = pager.page(request.getPageSize(), request.getPageToken());
    return ListNodeGroupsResponse.newBuilder()
        .addAllItems(page.items())
        .setNextPageToken(page.nextToken())
        .build();
  }

  Operation update(UpdateNodeGroupRequest request, Call call) {
    return cloud.groupOperations.once(
        call.idempotencyKey(), request, () -> apply(request, maskOf(call)));
  }

  /** Judges the request as the group's whole next spec, and stores nothing. */
  PreflightCheckNodeGroupResponse preflight(PreflightCheckNodeGroupRequest request) {
    if (cloud.has(Quirk.PREFLIGHT_IS_UNIMPLEMENTED)) {
      throw Errors.thrown(Errors.bare(Code.UNIMPLEMENTED, "unknown method"));
    }
    require(
        request.getContext().getAction() == PreflightCheckContext.Action.UPDATE,
        "context.action",
        "is required");
    Group group = cloud.group(request.getMetadata().getId());
    NodeGroupSpec before = group.stored.getSpec();
    validate(request.getSpec(), before);
    return PreflightCheckNodeGroupResponse.newBuilder()
        .addAllDiagnostics(Stream.ofNullable(diagnosticsByGroup.get(group.id)).toList())
        .setPathsRequireRecreate(
            request.getSpec().getTemplate().equals(before.getTemplate()) ? "" : "spec.template")
        .build();
  }

  private Operation.Builder apply(UpdateNodeGroupRequest request, ResetMask mask) {
    Group group = cloud.group(request.getMetadata().getId());
    ResourceMetadata metadata = group.stored.getMetadata();
    NodeGroupSpec spec = group.stored.getSpec();
    require(
        request.getSpec().hasTemplate() || !cloud.has(Quirk.TEMPLATE_IS_REQUIRED),
        "spec.template",
        "is required");
    long version = request.getMetadata().getResourceVersion();
    if (version != 0 && version != metadata.getResourceVersion()) {
      throw Errors.thrown(cloud.errors.staleVersion(group.id));
    }
    if (group.runningOperation().isPresent() && !cloud.has(Quirk.OPERATIONS_ABORT)) {
      throw Errors.thrown(cloud.errors.busyWith(group.runningOperation().get().getId()));
    }
    var stored = UpdateNodeGroupRequest.newBuilder().setMetadata(metadata).setSpec(spec).build();
    var merged =
        (UpdateNodeGroupRequest)
            new Merge(cloud.has(Quirk.ZERO_NEEDS_THE_MASK)).apply(stored, request, mask);
    String parent = request.getMetadata().getParentId();
    require(
        parent.isEmpty() || parent.equals(metadata.getParentId()),
        "metadata.parent_id",
        "is immutable");
    validate(merged.getSpec(), spec);
    return group.update(merged.getSpec(), merged.getMetadata().getLabelsMap());
  }

  private void validate(NodeGroupSpec spec, NodeGroupSpec before) {
    NodeGroupAutoscalingSpec bounds = spec.getAutoscaling();
    require(spec.getTemplate().hasResources(), "spec.template.resources", "is required");
    require(spec.hasFixedNodeCount() || spec.hasAutoscaling(), "spec.size", "is required");
    require(
        isInOrder(0, spec.getFixedNodeCount(), 100),
        "spec.fixed_node_count",
        "must be from 0 to 100");
    require(
        isInOrder(0, bounds.getMinNodeCount(), bounds.getMaxNodeCount(), 100),
        "spec.autoscaling",
        "needs 0 <= min <= max <= 100");
    require(
        !spec.getTemplate().hasNvlink()
            || (spec.hasFixedNodeCount() && spec.getFixedNodeCount() == before.getFixedNodeCount()),
        "spec.size",
        "cannot change with NVLink");
  }

  private ResetMask maskOf(Call call) {
    try {
      return ResetMask.parse(call.resetMask());
    } catch (IllegalArgumentException e) {
      throw Errors.thrown(cloud.errors.badRequest("x-resetmask", e.getMessage()));
    }
  }

  private static boolean isInOrder(long... values) {
    return IntStream.range(1, values.length).allMatch(i -> values[i - 1] <= values[i]);
  }

  private void require(boolean valid, String field, String message) {
    if (!valid) {
      throw Errors.thrown(cloud.errors.badRequest(field, message));
    }
  }

  private void requireCluster(String id) {
    if (!id.equals(NebiusEmulator.CLUSTER_ID)) {
      throw Errors.thrown(cloud.errors.notFound(id));
    }
  }
}
