package io.nodekeel.api.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;

/** One step of a plan. Later releases may add kinds. Immutable. */
public sealed interface Action {
  /** Why the policy wants it. */
  Reason reason();

  /**
   * Buys nodes. A plan has at most one for a group, so the group's id names the growth.
   *
   * @param atomic whether to ask for all or none, where the group can do that
   */
  record Grow(String groupId, int count, boolean atomic, Reason reason) implements Action {
    public Grow {
      requireNonNull(groupId);
      requireNonNull(reason);
    }

    public Grow(String groupId, int count, Reason reason) {
      this(groupId, count, false, reason);
    }
  }

  /** Gives back nodes that are on their way and have not registered. */
  record Withdraw(String groupId, int count, Reason reason) implements Action {
    public Withdraw {
      requireNonNull(groupId);
      requireNonNull(reason);
    }
  }

  /** Keeps new pods off a node. Those on it run on. */
  record Close(String nodeName, Reason reason) implements Action {
    public Close {
      requireNonNull(nodeName);
      requireNonNull(reason);
    }
  }

  /** Undoes {@link Close}. */
  record Reopen(String nodeName, Reason reason) implements Action {
    public Reopen {
      requireNonNull(nodeName);
      requireNonNull(reason);
    }
  }

  /**
   * Taints, drains and deletes a node.
   *
   * @param afterGrowthOf groups that this plan grows. The drain starts once their new nodes are
   *     ready; if that growth fails, the node is released
   */
  record Remove(String nodeName, ImmutableSet<String> afterGrowthOf, Reason reason)
      implements Action {
    public Remove {
      requireNonNull(nodeName);
      requireNonNull(afterGrowthOf);
      requireNonNull(reason);
    }

    public Remove(String nodeName, Reason reason) {
      this(nodeName, ImmutableSet.of(), reason);
    }
  }
}
