package io.nodekeel.api.policy;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Why something is done or not done: a code for programs and a sentence for people. Immutable. */
public final class Reason {
  /** The kind of reason. Later releases may add constants. */
  public enum Code {
    /** Nodes are bought for pending pods. */
    PENDING_PODS,
    /** The group is at or below its minimum size. */
    GROUP_MINIMUM,
    /** The group keeps warm spare nodes. */
    WARM_SPARE,
    /** No pod needs the node. */
    UNNEEDED,
    /** The node's pods fit on other nodes. */
    CONSOLIDATION,

    /** A node that the pod fits is on its way. */
    NODE_ON_ITS_WAY,
    /** The pod fits a ready node; the scheduler has yet to bind it. */
    FITS_EXISTING_NODE,
    /** The pod waits for others to arrive, or for a later pass, before nodes are chosen. */
    BATCHING,
    /** No group's nodes suit the pod. */
    NO_GROUP_FITS,
    /** The groups that suit it are at their maximum size. */
    GROUP_MAXIMUM,
    /** A limit on the whole cluster is reached. */
    CLUSTER_LIMIT,
    /** The group failed to deliver and rests for a while. */
    BACKED_OFF,
    /** The group cannot be read or changed, or what is known of it is stale. */
    GROUP_UNAVAILABLE,
    /** The pod's queue, or an ancestor, has no room for it. */
    QUEUE_LIMIT,
    /** The pod's queue or an ancestor is missing, or they form a cycle. */
    QUEUE_INVALID,
    /** Fewer of the gang's pods exist than it needs to start. */
    GANG_INCOMPLETE,
    /** The whole gang cannot be given nodes. */
    GANG_DOES_NOT_FIT,
    /** The pod has a constraint that the planner cannot evaluate. */
    UNEVALUATED_CONSTRAINT,

    /** No node would help the pod, or it is not meant to cause a purchase. */
    POD_HINDERED,
    /** Affinity, anti-affinity or spread rules out every node that suits the pod. */
    NEIGHBOR_RULE,
    /** The node is in no group that Nodekeel manages. */
    NOT_MANAGED,
    /** The node, or its group, is marked as not to be scaled down. */
    SCALE_DOWN_DISABLED,
    /** A pod on the node must not be evicted. */
    PROTECTED_POD,
    /** A gang runs on the node. */
    RUNNING_GANG,
    /** A pod disruption budget allows no more evictions. */
    POD_DISRUPTION_BUDGET,
    /** As many of the group's nodes are draining as its budget allows. */
    GROUP_DISRUPTION_BUDGET,
    /** The node is used well enough. */
    WELL_USED,
    /** The node's pods fit nowhere else. */
    NO_ROOM_ELSEWHERE,
    /** Pods that are pending or moving need the node. */
    ROOM_NEEDED,
    /** The node is unneeded, but not yet for long enough. */
    UNNEEDED_TOO_BRIEFLY,
    /** Scale-down pauses after a purchase or a failure. */
    COOLING_DOWN,
    /** The node is starting or being repaired. */
    NODE_NOT_READY,
    /** The node is not ready, has lost GPUs or is stopped. */
    NODE_UNHEALTHY,
    /** An operator has paused scaling, or this autoscaler does not lead. */
    PAUSED,
    /** So many nodes are not ready that nothing is scaled. */
    CLUSTER_UNHEALTHY,
    /** The node is being removed. */
    BEING_REMOVED,

    /** The cloud has no capacity. */
    OUT_OF_CAPACITY,
    /** A quota in the cloud is used up. */
    CLOUD_QUOTA,
    /** Any other failure of the cloud. */
    CLOUD_ERROR,
    /** A call to the cluster or the state store failed. */
    CLUSTER_ERROR,
    /** Something took too long. */
    TIMED_OUT,
    /** Work that an earlier process left unfinished. */
    RECOVERY,
    /** The settings do not match what exists. */
    MISCONFIGURED,
    /** The action makes no sense for this snapshot. */
    INVALID_ACTION,
    /** The policy threw an exception or gave no plan. */
    POLICY_FAILED,
    /** A policy's own reason, or none that it gave. */
    OTHER,
    /** The scheduler goes on refusing the pod on nodes that seem to fit it. */
    SCHEDULER_REFUSES,
    /** The group's schedule asks for nodes. */
    SCHEDULED_CAPACITY,
    /** The node sits in a reservation, so removing it saves nothing. */
    PAID_FOR,
    /** The cloud keeps taking the group's machines, so others are used first for a while. */
    LOSING_MACHINES,

    /** The provider says that the node differs from what its group would make now. */
    NODE_DRIFTED,
    /** The node has reached its group's maximum age. */
    NODE_EXPIRED,
    /** An operator has asked for the node to be replaced. */
    REPLACEMENT_REQUESTED,
    /** The node has had a bad condition for longer than is tolerated. */
    NODE_CONDITION,
    /** The cloud has given notice that it will take the node. */
    INTERRUPTION_NOTICE,
    /** The cloud has taken the node's machine. */
    NODE_PREEMPTED,
    /** A disruption budget allows no such removal at this time. */
    DISRUPTION_SCHEDULE
  }

  private final Code code;
  private final Supplier<String> message;

  private Reason(Code code, Supplier<String> message) {
    this.code = requireNonNull(code);
    this.message = message;
  }

  /** A reason whose sentence says what a person could do about it, where there is something. */
  public static Reason of(Code code, String message) {
    requireNonNull(message);
    return new Reason(code, () -> message);
  }

  /**
   * A reason whose sentence is made only if someone reads it, which in a large cluster few are.
   * {@code message} must depend on immutable values only.
   */
  public static Reason lazy(Code code, Supplier<String> message) {
    return new Reason(code, requireNonNull(message));
  }

  public Code code() {
    return code;
  }

  /** The wording may change between releases. */
  public String message() {
    return message.get();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Reason that && code == that.code && message().equals(that.message());
  }

  @Override
  public int hashCode() {
    return message().hashCode();
  }

  @Override
  public String toString() {
    return code + ": " + message();
  }
}
