package io.nodekeel.api.policy;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.GroupState;
import java.util.Optional;

/** A node group, with what the engine knows about it. Immutable. Implemented by the engine only. */
public interface GroupView {
  String id();

  /**
   * The provider's last reading, with the user's template settings and the brake's bounds. It may
   * lag {@link #size}.
   */
  GroupState state();

  GroupOptions options();

  /**
   * What a new node would offer to pods: the template, corrected by real nodes, less DaemonSets.
   */
  Optional<NodeShape> template();

  /** The target size, with growth and deletions that the engine has begun. */
  int size();

  /** Nodes that are on their way and expected to arrive. */
  int upcoming();

  /** How many of the upcoming nodes a {@link Action.Withdraw} may give back now. */
  int withdrawable();

  /** Growth that failed or was withdrawn. It counts in {@link #size} until it is given back. */
  int abandoned();

  /** Nodes whose removal has begun and that still count in {@link #size}. */
  int removing();

  /** Those of {@link #removing} that have pods to evict. */
  int draining();

  /** Why the group cannot grow now, its maximum size aside. */
  Optional<Reason> growthBlocked();

  /** Why nothing may be taken from the group now, its minimum size aside. */
  Optional<Reason> shrinkBlocked();
}
