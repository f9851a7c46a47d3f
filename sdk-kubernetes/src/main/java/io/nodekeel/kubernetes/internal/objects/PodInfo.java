package io.nodekeel.kubernetes.internal.objects;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Pod.Owner;
import io.nodekeel.api.cluster.Pod.Spot;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.constraints.PodMetadata;
import io.nodekeel.kubernetes.internal.constraints.PodPreferences;
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a pod that has not finished. Absent text is empty.
 *
 * @param scheduledCondition empty once it is bound
 * @param nominatedNode unless the nomination is ours
 * @param steeredTo the node of our own nomination, which holds no room in the plan
 * @param deletedAt when its grace period ends, if it is terminating
 * @param owner null if it has no controller
 * @param consumedRequest the key of its ProvisioningRequest
 * @param membership null unless a gang source claims it
 */
public record PodInfo(
    String id,
    String namespace,
    String uid,
    Instant createdAt,
    Stage stage,
    ScheduledCondition scheduledCondition,
    Health health,
    String nodeName,
    String nominatedNode,
    String steeredTo,
    @Nullable Instant deletedAt,
    ImmutableMap<String, String> labels,
    @Nullable Owner owner,
    int priority,
    PodConstraints constraints,
    PodPreferences preferences,
    EvictionPolicy evictionPolicy,
    Demand demand,
    ImmutableList<String> volumeClaims,
    ClaimReferences resourceClaims,
    String consumedRequest,
    @Nullable GroupMembership membership)
    implements ObjectInfo, PodMetadata {

  /** How far the scheduler has got with it. */
  public enum Stage {
    GATED,
    NOT_ATTEMPTED,
    UNSCHEDULABLE,
    BOUND
  }

  /** What decides whether its disruption budget applies. */
  public enum Health {
    NOT_STARTED,
    NOT_READY,
    READY
  }

  /**
   * Whether, and after what delay, a node may be bought for the pod.
   *
   * @param hindrance why none may
   * @param preempts whether kube-scheduler evicts pods of a lower priority for it
   * @param spot what its own annotation says of Spot nodes
   */
  public record Demand(
      Duration delay, @Nullable String hindrance, boolean preempts, Spot spot, String scheduler) {}

  /** The index key of the pods in one group of a gang source. */
  public static String inGroup(String source, String group) {
    return "group " + source + " " + group;
  }

  /** The index key of a gang source's pods that have yet to be bound. */
  public static String awaiting(String source) {
    return "awaiting " + source;
  }

  public static String nominatedFor(String node) {
    return "nominated " + node;
  }

  public static String consuming(String request) {
    return "consuming " + request;
  }

  public static String usingVolumeClaim(String claim) {
    return "volume " + claim;
  }

  public static String usingResourceClaim(String claim) {
    return "claim " + claim;
  }

  /** Whether it has yet to be bound, and still could be. */
  public boolean awaitsNode() {
    return stage != Stage.BOUND && stage != Stage.GATED && deletedAt == null;
  }

  /** Whether it is neither gated nor terminating. */
  public boolean needsRoom() {
    return stage != Stage.GATED && deletedAt == null;
  }

  /**
   * kube-scheduler erases a nomination as part of preemption. A pod that never preempts would keep
   * its nomination, and the room, for ever.
   */
  public boolean isSteerable() {
    return stage == Stage.UNSCHEDULABLE && demand.preempts() && nominatedNode.isEmpty();
  }

  public boolean isNominated() {
    return awaitsNode() && !nominatedNode.isEmpty();
  }

  @Override
  public List<String> indexKeys() {
    List<String> indexKeys = new ArrayList<>();
    if (membership != null && awaitsNode()) {
      indexKeys.add(awaiting(membership.source()));
    }
    if (isNominated()) {
      indexKeys.add(nominatedFor(nominatedNode));
    }
    if (membership != null && !membership.group().isEmpty()) {
      indexKeys.add(inGroup(membership.source(), membership.group()));
    }
    if (!consumedRequest.isEmpty()) {
      indexKeys.add(consuming(consumedRequest));
    }
    volumeClaims.forEach(claim -> indexKeys.add(usingVolumeClaim(claim)));
    resourceClaims.claims().forEach(claim -> indexKeys.add(usingResourceClaim(claim)));
    return indexKeys;
  }

  @Override
  public List<PodQuery> queries() {
    return constraints.queries();
  }
}
