package io.nodekeel.engine.internal.explain;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.EmptyRoom;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.Room;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Explains why no node can be bought for a pod. */
public final class Diagnosis {
  private static final int GROUPS_NAMED = 3;

  private Diagnosis() {}

  /** The reason for a pod of this shape, given the groups that it may use. */
  public static Reason of(
      PodShape shape,
      Collection<GroupView> groups,
      ClusterSnapshot snapshot,
      GrowthLimits growthLimits,
      Fleet fleet) {
    if (shape.unevaluatedConstraint().isPresent()) {
      return Reason.of(
          Reason.Code.UNEVALUATED_CONSTRAINT,
          "It has a constraint that cannot be evaluated ("
              + shape.unevaluatedConstraint().get()
              + "), so no node is bought for it; remove the constraint or add a node by hand.");
    }
    List<Reason> obstacles = new ArrayList<>();
    for (GroupView group : groups) {
      if (suits(group, shape)) {
        ruleAgainst(shape, group, fleet)
            .or(() -> growthLimits.obstacle(group, 1))
            .ifPresent(obstacles::add);
      }
    }
    // A group that the rules allow and that cannot grow is the one to do something about.
    obstacles.sort(Comparator.comparing(reason -> reason.code() == Reason.Code.NEIGHBOR_RULE));
    if (obstacles.isEmpty() && !snapshot.unreadGroups().isEmpty()) {
      return Reason.of(
          Reason.Code.GROUP_UNAVAILABLE,
          "No group that could be read suits it. "
              + sentences(snapshot.unreadGroups().values().asList()));
    } else if (obstacles.isEmpty()) {
      return noGroupFits(shape, groups);
    }
    return Reason.lazy(
        obstacles.get(0).code(), () -> "No group that suits it can grow. " + sentences(obstacles));
  }

  /** Whether an empty node of the group would take such a pod. */
  public static boolean suits(GroupView group, PodShape shape) {
    Room empty = EmptyRoom.of(group).orElse(null);
    return empty != null && empty.accepts(shape) && shape.unevaluatedConstraint().isEmpty();
  }

  /** The first few messages, and a count of the rest. */
  public static String sentences(List<Reason> reasons) {
    int more = reasons.size() - GROUPS_NAMED;
    return reasons.stream().limit(GROUPS_NAMED).map(Reason::message).collect(joining(" "))
        + (more > 0 ? " Likewise " + Wording.count(more, "more group") + "." : "");
  }

  private static Optional<Reason> ruleAgainst(PodShape shape, GroupView group, Fleet fleet) {
    return fleet
        .ruleAgainstNewNode(shape, group, EmptyRoom.of(group).orElseThrow())
        .map(
            rule ->
                Reason.of(
                    Reason.Code.NEIGHBOR_RULE,
                    "A new node of group "
                        + group.id()
                        + " would not "
                        + demandOf(rule)
                        + " by "
                        + rule.topologyKey()
                        + "; relax the rule or add a group."));
  }

  private static String demandOf(NeighborRule rule) {
    if (rule instanceof NeighborRule.Spread) {
      return "keep the spread of " + rule.tag();
    }
    return (rule instanceof NeighborRule.Near
            ? "meet the affinity to "
            : "meet the anti-affinity to ")
        + rule.tag();
  }

  private static Reason noGroupFits(PodShape shape, Collection<GroupView> groups) {
    if (groups.isEmpty()) {
      return Reason.of(
          Reason.Code.NO_GROUP_FITS,
          "There is no node group that it may use; opt one in, or check that the provider can read it.");
    }
    return Reason.lazy(Reason.Code.NO_GROUP_FITS, () -> mismatches(shape, groups));
  }

  private static String mismatches(PodShape shape, Collection<GroupView> groups) {
    Map<String, List<String>> groupsByCause = new LinkedHashMap<>();
    groups.forEach(
        group ->
            groupsByCause
                .computeIfAbsent(mismatch(group, shape), cause -> new ArrayList<>())
                .add(group.id()));
    String causes =
        groupsByCause.entrySet().stream()
            .map(entry -> entry.getKey() + " in " + names(entry.getValue()))
            .collect(joining("; "));
    return "No group's nodes suit it ("
        + shape
        + "): "
        + causes
        + ". Change the pod or add a group.";
  }

  private static String mismatch(GroupView group, PodShape shape) {
    Room empty = EmptyRoom.of(group).orElse(null);
    if (empty == null) {
      return "no template and no node seen yet";
    }
    boolean promised =
        group
            .state()
            .template()
            .filter(
                declared ->
                    !declared.equals(group.template().orElseThrow())
                        && Room.empty(declared).accepts(shape))
            .isPresent();
    return mismatch(empty, shape)
        + (promised ? " on real nodes with their DaemonSets, unlike the template," : "");
  }

  private static String mismatch(Room empty, PodShape shape) {
    NodeShape template = empty.shape();
    if (!shape.selector().matches(template.labels())) {
      return "no match for " + shape.selector();
    }
    return template.taints().stream()
        .filter(taint -> !shape.tolerates(taint))
        .findFirst()
        .map(taint -> "untolerated taint " + taint)
        .or(
            () ->
                empty
                    .claimError(shape)
                    .map(error -> "its claims cannot be evaluated (" + error + ")"))
        .orElseGet(() -> "too little " + empty.shortage(shape).orElse("room"));
  }

  private static String names(List<String> groupIds) {
    int more = groupIds.size() - GROUPS_NAMED;
    return String.join(", ", Iterables.limit(groupIds, GROUPS_NAMED))
        + (more > 0 ? " and " + more + " more" : "");
  }
}
