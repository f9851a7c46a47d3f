package io.nodekeel.engine.internal.placement;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.LimitSettings;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * What the limits on cost and on GPU models leave. Unlike {@link Headroom}, they depend on the
 * group that a node is bought in. Immutable, and equal by value.
 */
public record SpendingLimits(ImmutableList<Allowance> allowances) {
  public static final SpendingLimits NONE = new SpendingLimits(ImmutableList.of());

  /** Money is counted in millionths, so that three nodes at 0.1 fit a limit of 0.3. */
  private static final double MONEY_UNITS = 1e6;

  /** A snapshot that carries its spending limits. */
  public interface Carrier {
    SpendingLimits spendingLimits();
  }

  /**
   * What is left of one limit.
   *
   * @param left negative if the limit is exceeded
   * @param perNode by group id, what one node takes; groups that take nothing are absent
   * @param unknown by group id, why it cannot be told whether one more node would fit
   */
  public record Allowance(
      String name,
      long left,
      ImmutableMap<String, Long> perNode,
      ImmutableMap<String, String> unknown) {
    int nodesOf(String groupId) {
      Long each = perNode.get(groupId);
      return each == null ? Integer.MAX_VALUE : Ints.saturatedCast(Math.max(0, left / each));
    }

    Allowance minus(String groupId, int count) {
      return new Allowance(
          name, less(left, perNode.getOrDefault(groupId, 0L), count), perNode, unknown);
    }
  }

  public static SpendingLimits of(ClusterSnapshot snapshot) {
    return snapshot instanceof Carrier carrier ? carrier.spendingLimits() : NONE;
  }

  /**
   * What the limits leave after every node and all that is ordered.
   *
   * @param ordered how many of a group's nodes have yet to register
   */
  public static SpendingLimits left(
      LimitSettings limits,
      List<NodeView> nodes,
      Map<String, GroupView> groups,
      Set<String> unreadGroups,
      ToIntFunction<GroupView> ordered) {
    ImmutableList.Builder<Allowance> allowances = ImmutableList.builder();
    limits.costs().forEach(limit -> allowances.add(costLeft(limit, nodes, groups, unreadGroups)));
    limits.models().forEach(limit -> allowances.add(gpusLeft(limit, nodes, groups)));
    SpendingLimits left = new SpendingLimits(allowances.build());
    for (GroupView group : groups.values()) {
      left = left.minus(group.id(), ordered.applyAsInt(group));
    }
    return left;
  }

  /**
   * Whether the group's nodes count toward the limit, by its template or by what its nodes show.
   */
  public static boolean isOfModel(GroupView group, LimitSettings.ModelLimit limit) {
    return group.state().template().filter(limit::covers).isPresent()
        || group.template().filter(limit::covers).isPresent();
  }

  /** How many more nodes the group may get. */
  int nodesOf(String groupId) {
    int most = Integer.MAX_VALUE;
    for (int i = 0; i < allowances.size(); i++) {
      Allowance allowance = allowances.get(i);
      most =
          allowance.unknown().containsKey(groupId) ? 0 : Math.min(most, allowance.nodesOf(groupId));
    }
    return most;
  }

  /** Whether a limit is known to leave the group no further node. */
  boolean isReached(String groupId) {
    return allowances.stream().anyMatch(allowance -> allowance.nodesOf(groupId) == 0);
  }

  SpendingLimits minus(String groupId, int count) {
    return allowances.isEmpty()
        ? this
        : new SpendingLimits(
            allowances.stream().map(each -> each.minus(groupId, count)).collect(toImmutableList()));
  }

  /** Names the limit that leaves the group the fewest nodes. */
  Reason tightest(String groupId) {
    for (Allowance allowance : allowances) {
      String cause = allowance.unknown().get(groupId);
      if (cause != null) {
        return Reason.of(
            Reason.Code.GROUP_UNAVAILABLE,
            "Group "
                + groupId
                + " cannot be checked against "
                + allowance.name()
                + ", because "
                + cause
                + ".");
      }
    }
    Allowance tightest =
        Collections.min(allowances, Comparator.comparingInt(each -> each.nodesOf(groupId)));
    return Reason.of(
        Reason.Code.CLUSTER_LIMIT,
        "Group "
            + groupId
            + " may add "
            + tightest.nodesOf(groupId)
            + " more under the cluster's limits; raise "
            + tightest.name()
            + ".");
  }

  private static Allowance costLeft(
      LimitSettings.CostLimit limit,
      List<NodeView> nodes,
      Map<String, GroupView> groups,
      Set<String> unreadGroups) {
    Optional<String> unread = unreadGroups.stream().filter(limit::covers).findFirst();
    Map<String, Long> prices = new HashMap<>();
    Map<String, String> unknown = new HashMap<>();
    for (GroupView group : Iterables.filter(groups.values(), each -> limit.covers(each.id()))) {
      OptionalDouble price = group.state().pricePerHour();
      if (price.isEmpty()) {
        unknown.put(group.id(), "it has no price; give it one in the provider's settings");
      } else if (price.getAsDouble() > 0) {
        prices.put(group.id(), Math.max(1, Math.round(price.getAsDouble() * MONEY_UNITS)));
        unread.ifPresent(
            other ->
                unknown.put(
                    group.id(), "group " + other + " has not been read, so its cost is not known"));
      }
    }
    long left = Math.round(limit.perHour() * MONEY_UNITS);
    for (NodeView view : nodes) {
      left = less(left, view.groupId().map(prices::get).orElse(0L), 1);
    }
    return new Allowance(
        limit.name(), left, ImmutableMap.copyOf(prices), ImmutableMap.copyOf(unknown));
  }

  private static Allowance gpusLeft(
      LimitSettings.ModelLimit limit, List<NodeView> nodes, Map<String, GroupView> groups) {
    Map<String, Long> promised = new HashMap<>();
    for (GroupView group : groups.values()) {
      GrowthLimits.billedShape(group)
          .filter(shape -> shape.gpus() > 0 && isOfModel(group, limit))
          .ifPresent(shape -> promised.put(group.id(), (long) shape.gpus()));
    }
    long left = limit.gpus();
    for (NodeView view : nodes) {
      NodeShape shape = view.node().shape();
      // A new node counts with its template's GPUs before it advertises them.
      long ofTemplate = view.groupId().map(promised::get).orElse(0L);
      if (ofTemplate > 0 || (shape.gpus() > 0 && limit.covers(shape))) {
        left -= Math.max(ofTemplate, shape.gpus());
      }
    }
    return new Allowance(limit.name(), left, ImmutableMap.copyOf(promised), ImmutableMap.of());
  }

  private static long less(long left, long each, int count) {
    return LongMath.saturatedSubtract(left, LongMath.saturatedMultiply(each, count));
  }
}
