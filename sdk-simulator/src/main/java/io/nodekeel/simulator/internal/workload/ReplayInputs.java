package io.nodekeel.simulator.internal.workload;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;

/**
 * What a replay was run with.
 *
 * @param recordedNodes empty unless the workload has them
 */
public record ReplayInputs(
    ImmutableList<GroupSpec> groups,
    ImmutableList<RecordedNode> recordedNodes,
    Settings settings,
    Pod.Scoring scoring) {}
