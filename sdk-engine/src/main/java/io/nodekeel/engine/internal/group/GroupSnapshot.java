package io.nodekeel.engine.internal.group;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.GroupOptions;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import java.util.Optional;

record GroupSnapshot(
    String id,
    GroupState state,
    GroupOptions options,
    Optional<NodeShape> template,
    int size,
    int upcoming,
    int withdrawable,
    int abandoned,
    int removing,
    int draining,
    Optional<Reason> growthBlocked,
    Optional<Reason> shrinkBlocked,
    FailedGrowth failedGrowth)
    implements GroupView, FailedGrowth.Carrier {}
