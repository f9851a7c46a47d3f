package io.nodekeel.engine.internal.group.growth;

import io.nodekeel.api.cluster.Node;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** What the cluster's nodes say about the groups. */
public interface RegisteredNodes {
  /**
   * A group's nodes, leaving out those whose instances are being deleted.
   *
   * @param starting those that are not ready yet
   * @param removing those whose removal has begun
   * @param draining those of them that have pods to evict
   * @param held those that must not be disturbed
   */
  record NodeCounts(int nodes, int starting, int removing, int draining, int held) {
    public static final NodeCounts NONE = new NodeCounts(0, 0, 0, 0, 0);

    public NodeCounts plus(NodeCounts other) {
      return new NodeCounts(
          nodes + other.nodes,
          starting + other.starting,
          removing + other.removing,
          draining + other.draining,
          held + other.held);
    }
  }

  boolean isRegistered(String providerId);

  NodeCounts counts(String groupId);

  /** The CPU architecture of every node in the cluster, if that is not x86. */
  Optional<String> unusualArchitecture();

  /**
   * The nodes, registered at this time or later, that may belong to any instance: the provider ID
   * is empty, or it matches no instance and no other node's ever has.
   */
  Stream<Node> unidentifiedSince(Instant time);
}
