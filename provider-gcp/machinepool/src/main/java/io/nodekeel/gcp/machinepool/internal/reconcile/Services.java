package io.nodekeel.gcp.machinepool.internal.reconcile;

import io.nodekeel.gcp.machinepool.PoolValidator;
import io.nodekeel.gcp.machinepool.internal.cloud.ComputeConnections;
import io.nodekeel.gcp.machinepool.internal.cluster.ManagementCluster;
import java.time.Clock;

/** What all passes share. */
public record Services(
    ManagementCluster kubernetes,
    ComputeConnections connections,
    PoolValidator validator,
    Clock clock) {}
