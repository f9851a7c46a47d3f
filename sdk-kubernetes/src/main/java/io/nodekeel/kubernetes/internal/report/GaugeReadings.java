package io.nodekeel.kubernetes.internal.report;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.billing.CostShares;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.kubernetes.internal.PlainText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The values that one pass gives the gauges. */
final class GaugeReadings {
  /** {@code tags} are keys and values in turn. */
  record Reading(MeterName name, double value, ImmutableList<String> tags) {}

  private final PassResult pass;
  private final List<Reading> readings = new ArrayList<>();
  private final Map<Reason.Code, Instant> oldestWaits;

  GaugeReadings(PassResult pass) {
    this.pass = pass;
    oldestWaits = PodWaits.oldestByReason(pass);
    readGroups();
    readGpus();
    readCosts();
    readPods();
    readReasons(MeterName.PODS_WAITING, pass.plan().waitingPods());
    readReasons(MeterName.NODES_KEPT, pass.plan().keptNodes());
  }

  @SuppressWarnings("ReferenceEquality") // Comparing contents would cost more than reading again.
  boolean areOf(PassResult other) {
    return pass.snapshot() == other.snapshot() && pass.plan() == other.plan();
  }

  /** Ages go on rising between passes. */
  List<Reading> at(Instant now) {
    List<Reading> all = new ArrayList<>(readings);
    oldestWaits.forEach(
        (code, since) ->
            all.add(
                new Reading(
                    MeterName.PODS_OLDEST_WAIT,
                    Math.max(0, seconds(Duration.between(since, now))),
                    ImmutableList.of("reason", Status.word(code)))));
    return all;
  }

  private void readGroups() {
    Map<String, Multiset<NodeView.Phase>> phases = Status.phasesByGroup(pass.snapshot());
    Map<String, Multiset<Reason.Code>> due = Status.dueByGroup(pass.snapshot());
    for (GroupView group : pass.snapshot().groups().values()) {
      String id = PlainText.of(group.id());
      put(MeterName.GROUP_SIZE, group.size(), "group", id);
      put(MeterName.GROUP_MIN_SIZE, group.state().minSize(), "group", id);
      put(MeterName.GROUP_MAX_SIZE, group.state().maxSize(), "group", id);
      put(MeterName.GROUP_UPCOMING, group.upcoming(), "group", id);
      put(MeterName.GROUP_GROWTH_BLOCKED, group.growthBlocked().isPresent() ? 1 : 0, "group", id);
      group
          .state()
          .pricePerHour()
          .ifPresent(price -> put(MeterName.GROUP_COST, price * group.size(), "group", id));
      DeliveryRecord.of(group)
          .bootTime()
          .ifPresent(length -> put(MeterName.GROUP_BOOT_TIME, seconds(length), "group", id));
      Multiset<NodeView.Phase> nodes = phases.getOrDefault(group.id(), ImmutableMultiset.of());
      for (NodeView.Phase phase : NodeView.Phase.values()) {
        put(MeterName.NODES, nodes.count(phase), "group", id, "phase", Status.word(phase));
      }
      due.getOrDefault(group.id(), ImmutableMultiset.of())
          .forEachEntry(
              (code, count) ->
                  put(MeterName.NODES_DUE, count, "group", id, "reason", Status.word(code)));
    }
  }

  private void readGpus() {
    GpuUse.byGroup(pass.snapshot())
        .forEach(
            (group, use) -> {
              String id = PlainText.of(group);
              put(MeterName.GROUP_GPUS, use.offered(), "group", id);
              put(MeterName.GROUP_IDLE_GPUS, use.idle(), "group", id);
              put(MeterName.GROUP_IDLE_GPU_COST, use.idleCostPerHour(), "group", id);
            });
  }

  private void readCosts() {
    if (pass.snapshot().groups().isEmpty()) {
      return;
    }
    CostShares shares = CostShares.perHour(pass.snapshot());
    shares
        .byQueue()
        .forEach((queue, cost) -> put(MeterName.QUEUE_COST, cost, "queue", PlainText.of(queue)));
    shares
        .byNamespace()
        .forEach(
            (namespace, cost) ->
                put(MeterName.NAMESPACE_COST, cost, "namespace", PlainText.of(namespace)));
    put(MeterName.IDLE_COST, shares.idle());
  }

  private void readPods() {
    List<Pod> pending = pass.snapshot().cluster().pendingPods();
    put(MeterName.PODS_PENDING, pending.size());
    put(
        MeterName.PODS_NOMINATED,
        (double) pending.stream().filter(pod -> pod.nominatedNode().isPresent()).count());
  }

  private void readReasons(MeterName name, Map<String, Reason> reasons) {
    Multiset<Reason.Code> counts = EnumMultiset.create(Reason.Code.class);
    reasons.values().forEach(reason -> counts.add(reason.code()));
    counts.forEachEntry((code, count) -> put(name, count, "reason", Status.word(code)));
  }

  private void put(MeterName name, double value, String... tags) {
    readings.add(new Reading(name, value, ImmutableList.copyOf(tags)));
  }

  private static double seconds(Duration length) {
    return length.toMillis() / 1000.0;
  }
}
