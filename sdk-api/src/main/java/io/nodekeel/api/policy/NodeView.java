package io.nodekeel.api.policy;

import io.nodekeel.api.cluster.Node;
import java.time.Instant;
import java.util.Optional;

/** A node, with what the engine knows about it. Immutable. Implemented by the engine only. */
public interface NodeView {
  /**
   * Where the node is in its life. Only a ready node takes pods. Later releases may add constants.
   */
  enum Phase {
    /** New, and not yet ready or without its GPUs. It counts as upcoming in its group. */
    STARTING,
    READY,
    /** Closed to new pods by a policy. */
    CLOSED,
    /** Cordoned by someone else, or with GPUs that the autoscaler is not allowed to see. */
    UNAVAILABLE,
    /** Not ready, short of GPUs, on a stopped instance, or still not started after its time. */
    UNHEALTHY,
    /** The cloud is repairing its instance. */
    REPAIRING,
    /** Being drained or deleted. */
    REMOVING
  }

  Node node();

  /** Empty if the node is in no managed group. */
  Optional<String> groupId();

  Phase phase();

  /** The time of the last removal that failed, if that was in the last few minutes. */
  Optional<Instant> removalFailedAt();

  /**
   * Why the node is due for replacement under its group's settings, if it is. A removal whose
   * reason has this code counts against the budgets for that reason, and passes protections once
   * the group's deadline for them is over.
   */
  Optional<Reason> dueForReplacement();
}
