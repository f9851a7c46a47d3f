package io.nodekeel.api.policy;

import java.time.Duration;

/** The user's settings for one group. Immutable. Implemented by the engine only. */
public interface GroupOptions {
  /** Groups of higher priority are used before cheaper ones. */
  int priority();

  /** How many empty nodes to keep ready. */
  int spareNodes();

  /** How long a node must be unneeded before it is removed. */
  Duration unneededTime();

  /** How long a node may be unhealthy before it is replaced. */
  Duration unhealthyTime();

  /** How long a new node may take to become ready. */
  Duration provisionTimeout();

  /** How many nodes may be draining at once while the group has this size. */
  int disruptionBudget(int groupSize);
}
