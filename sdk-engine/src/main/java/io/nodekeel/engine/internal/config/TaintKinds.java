package io.nodekeel.engine.internal.config;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Taint;

/** Recognizes well-known taints that describe a node's temporary state, not its purpose. */
final class TaintKinds {
  private static final String STATUS_PREFIX = "status-taint.cluster-autoscaler.kubernetes.io/";

  private static final ImmutableList<String> STARTUP_PREFIXES =
      ImmutableList.of(
          "startup-taint.cluster-autoscaler.kubernetes.io/",
          "ignore-taint.cluster-autoscaler.kubernetes.io/",
          "node.cloudprovider.kubernetes.io/uninitialized",
          "karpenter.sh/unregistered");

  private static final ImmutableList<String> STATUS_PREFIXES =
      ImmutableList.of(
          STATUS_PREFIX,
          "node.kubernetes.io/not-ready",
          "node.kubernetes.io/unreachable",
          "node.kubernetes.io/unschedulable",
          "node.kubernetes.io/memory-pressure",
          "node.kubernetes.io/disk-pressure",
          "node.kubernetes.io/pid-pressure",
          "node.kubernetes.io/network-unavailable",
          "node.kubernetes.io/out-of-service",
          "node.cloudprovider.kubernetes.io/",
          "cloud.google.com/impending-node-termination",
          "NodeWithImpairedVolumes",
          "ToBeDeletedByClusterAutoscaler",
          "DeletionCandidateOfClusterAutoscaler",
          "karpenter.sh/disrupted",
          Taint.OWN_KEY);

  private TaintKinds() {}

  /** Whether it is a well-known startup taint, which a node loses once it has started. */
  static boolean isStartup(Taint taint) {
    return STARTUP_PREFIXES.stream().anyMatch(taint.key()::startsWith);
  }

  /** Whether it is a well-known startup or status taint, which a healthy new node does not keep. */
  static boolean isTransient(Taint taint) {
    return isStartup(taint) || STATUS_PREFIXES.stream().anyMatch(taint.key()::startsWith);
  }

  /** Whether it has Cluster Autoscaler's status-taint prefix: such a node counts as started. */
  static boolean isStatus(Taint taint) {
    return taint.key().startsWith(STATUS_PREFIX);
  }
}
