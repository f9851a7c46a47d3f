package io.nodekeel.engine.internal.policy.demand;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;

/** Capacity that is wanted although no pending pod asks for it. */
public sealed interface DemandRequest {
  /** There should be room for the stand-in pods of one of the cluster's requests. */
  record Pods(CapacityRequest request) implements DemandRequest {}

  /** The group should have at least this many nodes, whatever runs on them. */
  record GroupSize(GroupView group, int nodes, Reason reason) implements DemandRequest {}

  /**
   * The group should have this many nodes that work or are on their way, whatever runs on them.
   *
   * @param buys false if those that it has are kept, but none is bought yet
   */
  record ReadyNodes(GroupView group, int nodes, boolean buys, Reason reason)
      implements DemandRequest {}

  /** The group should have this many nodes that no pod uses or is about to. */
  record EmptyNodes(GroupView group, int nodes, Reason reason) implements DemandRequest {}
}
