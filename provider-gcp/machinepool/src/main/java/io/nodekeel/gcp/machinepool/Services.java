package io.nodekeel.gcp.machinepool;

import java.time.Clock;

/** What all passes share. */
record Services(
    ManagementCluster kubernetes, Clouds clouds, PoolValidator validator, Clock clock) {}
