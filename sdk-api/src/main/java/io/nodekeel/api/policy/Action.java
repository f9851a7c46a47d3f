package io.nodekeel.api.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a plan: one of the nested classes. Later releases may add kinds, so code that tells
 * them apart needs a case for any other. Immutable, and equal by value.
 */
public abstract class Action {
  private final Reason reason;

  private Action(Reason reason) {
    this.reason = requireNonNull(reason);
  }

  /** Why the policy wants it. */
  public final Reason reason() {
    return reason;
  }

  /** All that tells it from another of its kind, the reason aside. */
  abstract List<Object> operands();

  abstract String summary();

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Action that
        && getClass() == that.getClass()
        && operands().equals(that.operands())
        && reason.equals(that.reason);
  }

  @Override
  public final int hashCode() {
    return operands().hashCode();
  }

  @Override
  public final String toString() {
    return summary() + " (" + reason + ")";
  }

  /**
   * Buys nodes. A plan has at most one for a group, so the group's id names the growth. Immutable.
   */
  public static final class Grow extends Action {
    private final String groupId;
    private final int count;
    private final boolean atomic;

    /** Growth of which any part is welcome. */
    public Grow(String groupId, int count, Reason reason) {
      this(groupId, count, false, reason);
    }

    public Grow(String groupId, int count, boolean atomic, Reason reason) {
      super(reason);
      this.groupId = requireNonNull(groupId);
      this.count = count;
      this.atomic = atomic;
    }

    public String groupId() {
      return groupId;
    }

    public int count() {
      return count;
    }

    /** Whether to ask for all or none, where the group can do that. */
    public boolean atomic() {
      return atomic;
    }

    @Override
    List<Object> operands() {
      return List.of(groupId, count, atomic);
    }

    @Override
    String summary() {
      return "grow " + groupId + " by " + count + (atomic ? ", all or nothing" : "");
    }
  }

  /** Gives back nodes that are on their way and have not registered. Immutable. */
  public static final class Withdraw extends Action {
    private final String groupId;
    private final int count;

    public Withdraw(String groupId, int count, Reason reason) {
      super(reason);
      this.groupId = requireNonNull(groupId);
      this.count = count;
    }

    public String groupId() {
      return groupId;
    }

    public int count() {
      return count;
    }

    @Override
    List<Object> operands() {
      return List.of(groupId, count);
    }

    @Override
    String summary() {
      return "withdraw " + count + " from " + groupId;
    }
  }

  /** Keeps new pods off a node. Those on it run on. Immutable. */
  public static final class Close extends Action {
    private final String nodeName;

    public Close(String nodeName, Reason reason) {
      super(reason);
      this.nodeName = requireNonNull(nodeName);
    }

    public String nodeName() {
      return nodeName;
    }

    @Override
    List<Object> operands() {
      return List.of(nodeName);
    }

    @Override
    String summary() {
      return "close " + nodeName;
    }
  }

  /** Undoes {@link Close}. Immutable. */
  public static final class Reopen extends Action {
    private final String nodeName;

    public Reopen(String nodeName, Reason reason) {
      super(reason);
      this.nodeName = requireNonNull(nodeName);
    }

    public String nodeName() {
      return nodeName;
    }

    @Override
    List<Object> operands() {
      return List.of(nodeName);
    }

    @Override
    String summary() {
      return "reopen " + nodeName;
    }
  }

  /** Taints, drains and deletes a node. Immutable. */
  public static final class Remove extends Action {
    private final String nodeName;
    private final ImmutableSet<String> afterGrowthOf;

    /** A removal that waits for no growth. */
    public Remove(String nodeName, Reason reason) {
      this(nodeName, ImmutableSet.of(), reason);
    }

    public Remove(String nodeName, ImmutableSet<String> afterGrowthOf, Reason reason) {
      super(reason);
      this.nodeName = requireNonNull(nodeName);
      this.afterGrowthOf = requireNonNull(afterGrowthOf);
    }

    public String nodeName() {
      return nodeName;
    }

    /**
     * Groups that this plan grows. The drain starts once their new nodes are ready; if that growth
     * fails, the node is released.
     */
    public ImmutableSet<String> afterGrowthOf() {
      return afterGrowthOf;
    }

    @Override
    List<Object> operands() {
      return List.of(nodeName, afterGrowthOf);
    }

    @Override
    String summary() {
      return "remove "
          + nodeName
          + (afterGrowthOf.isEmpty() ? "" : " after growth of " + afterGrowthOf);
    }
  }
}
