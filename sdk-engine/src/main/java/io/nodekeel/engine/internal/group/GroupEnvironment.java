package io.nodekeel.engine.internal.group;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.runtime.Calls;

/** What all groups share. */
record GroupEnvironment(
    Settings settings, Calls calls, Cluster cluster, StateStore store, InstanceCache cache) {}
