package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.engine.internal.placement.MeasuredNode;
import io.nodekeel.engine.internal.placement.Room;
import java.time.Instant;
import java.util.Optional;

record NodeSnapshot(
    Node node, Optional<String> groupId, Phase phase, Optional<Instant> removalFailedAt, Room room)
    implements MeasuredNode {}
