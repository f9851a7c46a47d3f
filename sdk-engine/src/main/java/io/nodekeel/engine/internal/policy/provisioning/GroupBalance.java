package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Finds, among similar groups, the one whose zone has the fewest of their nodes. */
final class GroupBalance {
  private final PlanState plan;
  private final Map<String, List<GroupView>> similarGroups = new HashMap<>();

  GroupBalance(PlanState plan) {
    this.plan = plan;
  }

  /** The index of the offer to buy, among the first and those that are similar to it. */
  int emptiest(List<Offer> offers) {
    GroupView first = offers.get(0).group();
    List<GroupView> similar =
        similarGroups.computeIfAbsent(
            first.id(),
            id ->
                plan.snapshot().groups().values().stream()
                    .filter(other -> areSimilar(first, other))
                    .toList());
    Multiset<String> byZone = HashMultiset.create();
    similar.forEach(group -> byZone.add(zoneOf(group), sizeOf(group)));
    return IntStream.range(0, offers.size())
        .boxed()
        .filter(index -> areSimilar(first, offers.get(index).group()))
        .min(
            Comparator.comparing(
                index -> offers.get(index).group(),
                Comparator.<GroupView>comparingInt(group -> byZone.count(zoneOf(group)))
                    .thenComparingInt(this::sizeOf)))
        .orElse(0);
  }

  private int sizeOf(GroupView group) {
    return Math.max(
        0,
        group.size()
            - group.abandoned()
            - group.removing()
            + plan.purchases().limits().bought(group));
  }

  /** A group that names no zone counts as a zone of its own. */
  private static String zoneOf(GroupView group) {
    return group
        .template()
        .map(template -> template.labels().get(NodeLabels.ZONE))
        .orElseGet(() -> "group " + group.id());
  }

  /** Labels and taints need no comparing, since a node is bought only for pods that fit it. */
  private static boolean areSimilar(GroupView group, GroupView other) {
    NodeShape one = group.template().orElseThrow();
    NodeShape two = other.template().orElse(null);
    return two != null
        && group.state().capacityType() == other.state().capacityType()
        && one.gpus() == two.gpus()
        && Objects.equals(
            one.labels().get(NodeLabels.GPU_MODEL), two.labels().get(NodeLabels.GPU_MODEL))
        && Bill.areAboutEqual(
            (double) one.allocatable().cpuMillis(), (double) two.allocatable().cpuMillis())
        && Bill.areAboutEqual(
            (double) one.allocatable().memoryBytes(), (double) two.allocatable().memoryBytes());
  }
}
