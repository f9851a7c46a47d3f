package io.nodekeel.nebius.emulator;

import com.google.rpc.Code;
import io.nodekeel.nebius.internal.wire.common.GetByNameRequest;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.compute.BatchGetRequest;
import io.nodekeel.nebius.internal.wire.compute.BatchGetResponse;
import io.nodekeel.nebius.internal.wire.compute.BatchGetResponse.BatchGetResult;
import io.nodekeel.nebius.internal.wire.compute.DeleteInstanceRequest;
import io.nodekeel.nebius.internal.wire.compute.Instance;
import io.nodekeel.nebius.internal.wire.compute.ListInstancesRequest;
import io.nodekeel.nebius.internal.wire.compute.ListInstancesResponse;
import io.nodekeel.nebius.internal.wire.compute.ListMaintenanceEventsRequest;
import io.nodekeel.nebius.internal.wire.compute.ListMaintenanceEventsResponse;
import io.nodekeel.nebius.internal.wire.compute.MaintenanceEvent;
import io.nodekeel.nebius.internal.wire.compute.Platform;
import io.nodekeel.nebius.internal.wire.compute.PlatformSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The instance, platform and maintenance services. */
final class Compute {
  final Pager<Instance> pager;

  /** Instances whose deletion is accepted, and fails later without touching them. */
  final Set<String> failingLate = new HashSet<>();

  /** The deadlines of active maintenance events, by id. */
  final Map<String, Instant> maintenance = new LinkedHashMap<>();

  private final Cloud cloud;

  Compute(Cloud cloud) {
    this.cloud = cloud;
    pager =
        new Pager<>(
            cloud, () -> cloud.vms.values().stream().map(vm -> vm.message.build()).toList());
  }

  ListInstancesResponse list(ListInstancesRequest request) {
    if (!request.getParentId().equals(NebiusEmulator.PROJECT_ID)) {
      return ListInstancesResponse.getDefaultInstance();
    }
    Pager.Page<Instance> page = pager.page(request.getPageSize(), request.getPageToken());
    return ListInstancesResponse.newBuilder()
        .addAllItems(page.items())
        .setNextPageToken(page.nextToken())
        .build();
  }

  BatchGetResponse get(BatchGetRequest request) {
    if (request.getInstanceIdsCount() == 0 || request.getInstanceIdsCount() > 1000) {
      throw Errors.thrown(cloud.errors.badRequest("instance_ids", "must have 1 to 1000 items"));
    }
    BatchGetResponse.Builder reply = BatchGetResponse.newBuilder();
    for (String id : request.getInstanceIdsList()) {
      Vm vm = cloud.vms.get(id);
      BatchGetResult.Builder result = BatchGetResult.newBuilder();
      reply.putItems(
          id,
          (vm == null ? result.setError(cloud.errors.notFound(id)) : result.setInstance(vm.message))
              .build());
    }
    return reply.build();
  }

  Operation delete(DeleteInstanceRequest request, Call call) {
    return cloud.instanceOperations.once(
        call.idempotencyKey(), request, () -> delete(cloud.vm(request.getId())));
  }

  Operation.Builder delete(Vm vm) {
    if (vm.deletion().isPresent()) {
      throw Errors.thrown(cloud.errors.busyWith(vm.deletion().get().getId()));
    }
    if (failingLate.contains(vm.id)) {
      Operation.Builder doomed = cloud.instanceOperations.start(vm.id);
      cloud.after(
          Delay.DELETE,
          () ->
              cloud.instanceOperations.finish(
                  doomed, Errors.bare(Code.INTERNAL, "a disk is stuck")));
      return doomed;
    }
    vm.group.lose(vm, /* replaced= */ true);
    return vm.delete();
  }

  ListMaintenanceEventsResponse maintenance(ListMaintenanceEventsRequest request) {
    List<MaintenanceEvent> events = new ArrayList<>();
    if (request.getParentId().equals(NebiusEmulator.PROJECT_ID)) {
      maintenance.forEach(
          (id, deadline) -> {
            MaintenanceEvent.Builder event = MaintenanceEvent.newBuilder().setId(id);
            event
                .getStatusBuilder()
                .getSlaDeadlineTsBuilder()
                .setSeconds(deadline.getEpochSecond())
                .setNanos(deadline.getNano());
            events.add(event.build());
          });
    }
    Pager.Page<MaintenanceEvent> page =
        new Pager<>(cloud, () -> events).page(request.getPageSize(), request.getPageToken());
    return ListMaintenanceEventsResponse.newBuilder()
        .addAllItems(page.items())
        .setNextPageToken(page.nextToken())
        .build();
  }

  Platform platform(GetByNameRequest request) {
    PlatformSpec.Builder spec =
        Catalog.platform(request.getName())
            .orElseThrow(() -> Errors.thrown(cloud.errors.notFound(request.getName())))
            .toBuilder();
    return Platform.newBuilder()
        .setMetadata(ResourceMetadata.newBuilder().setName(request.getName()))
        .setSpec(cloud.has(Quirk.GPU_MEMORY_IS_MISSING) ? spec.clearGpuMemoryGigabytes() : spec)
        .build();
  }
}
