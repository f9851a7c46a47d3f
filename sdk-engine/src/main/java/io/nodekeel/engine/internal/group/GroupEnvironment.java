package io.nodekeel.engine.internal.group;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.group.change.StoreProbe;
import io.nodekeel.engine.internal.runtime.Calls;
import java.util.Set;

/**
 * What all groups share.
 *
 * @param changedInstances provider IDs whose nodes have to be looked at again
 */
record GroupEnvironment(
    Settings settings,
    Calls calls,
    Cluster cluster,
    StateStore store,
    StoreProbe storeProbe,
    ClusterBlockers clusterBlockers,
    InstanceCache cache,
    Set<String> changedInstances) {}
