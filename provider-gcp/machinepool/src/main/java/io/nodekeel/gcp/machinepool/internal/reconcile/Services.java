package io.nodekeel.gcp.machinepool.internal.reconcile;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.PoolValidator;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import io.nodekeel.gcp.machinepool.internal.cloud.ComputeConnections;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolGroup;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolOwnership;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolTemplates;
import io.nodekeel.gcp.machinepool.internal.cluster.EventRecorder;
import io.nodekeel.gcp.machinepool.internal.cluster.ManagementCluster;
import java.time.Clock;

/** What all passes share. */
public record Services(
    ManagementCluster kubernetes,
    ComputeConnections connections,
    PoolValidator validator,
    EventRecorder events,
    Leadership leadership,
    Clock clock) {
  PoolGroup groupOf(GcpMachinePool pool, PoolOwnership claim, ComputeApi api) {
    return new PoolGroup(
        api.groups(), claim, leadership, (reason, message) -> events.normal(pool, reason, message));
  }

  PoolTemplates templatesOf(PoolOwnership claim, ComputeApi api) throws CloudException {
    return new PoolTemplates(api.templates(), claim, leadership);
  }
}
