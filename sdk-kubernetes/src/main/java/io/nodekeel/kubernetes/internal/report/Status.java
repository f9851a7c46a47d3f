package io.nodekeel.kubernetes.internal.report;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.base.Ascii;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.billing.CostShares;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.view.PromisedRoom;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** The status of the autoscaler as people read it: plain maps and lists, of bounded size. */
public final class Status {
  private static final int EXAMPLES_PER_REASON = 10;

  /**
   * In an outage every group quotes the cloud twice, and the status must still fit its ConfigMap.
   */
  private static final int CHARACTERS_FOR_GROUPS = 200_000;

  private Status() {}

  public static Map<String, Object> describe(
      PassResult pass, Settings settings, String leader, Brake brake, List<String> problems) {
    ClusterSnapshot snapshot = pass.snapshot();
    Map<String, Multiset<NodeView.Phase>> phases = phasesByGroup(snapshot);
    Map<String, GpuUse> gpus = GpuUse.byGroup(snapshot);
    Map<String, Object> groups = new TreeMap<>();
    int count = snapshot.groups().size() + snapshot.unreadGroups().size();
    int longest = Math.max(20, CHARACTERS_FOR_GROUPS / Math.max(1, 2 * count));
    Function<Reason, String> wording =
        reason -> PlainText.oneLine(Ascii.truncate(PlainText.of(reason), longest, "..."));
    snapshot
        .groups()
        .forEach(
            (id, group) ->
                groups.put(
                    PlainText.of(id),
                    describe(
                        group,
                        phases.getOrDefault(id, ImmutableMultiset.of()),
                        gpus.getOrDefault(id, GpuUse.NONE),
                        wording)));
    snapshot
        .unreadGroups()
        .forEach(
            (id, reason) -> groups.put(PlainText.of(id), Map.of("unread", wording.apply(reason))));
    Map<String, Object> status = new LinkedHashMap<>();
    status.put("formatVersion", 1);
    status.put("leader", leader);
    status.put("brake", PlainText.of(brake.toString()));
    status.put("problems", problems.stream().map(PlainText::of).toList());
    if (snapshot.groups().values().stream()
        .anyMatch(group -> group.state().pricePerHour().isPresent())) {
      CostShares cost = CostShares.perHour(snapshot);
      status.put("costPerHour", rounded(cost.total()));
      status.put("idleCostPerHour", rounded(cost.idle()));
    }
    status.put("groups", groups);
    status.put("savingsOff", DisabledSavings.in(settings, snapshot));
    status.put("waitingPods", byReason(pass.plan().waitingPods(), PodWaits.oldestByReason(pass)));
    status.put("keptNodes", byReason(pass.plan().keptNodes(), Map.of()));
    Map<String, Reason> requests =
        Maps.filterKeys(pass.plan().capacityRequests(), id -> !id.equals(PromisedRoom.ID));
    if (!requests.isEmpty()) {
      status.put("capacityRequests", byReason(requests, Map.of()));
    }
    return status;
  }

  /** The phases of each managed group's nodes. */
  static Map<String, Multiset<NodeView.Phase>> phasesByGroup(ClusterSnapshot snapshot) {
    return countByGroup(snapshot, NodeView.Phase.class, view -> Optional.of(view.phase()));
  }

  /** Why each group's nodes are due for replacement. */
  static Map<String, Multiset<Reason.Code>> dueByGroup(ClusterSnapshot snapshot) {
    return countByGroup(
        snapshot, Reason.Code.class, view -> view.dueForReplacement().map(Reason::code));
  }

  private static <E extends Enum<E>> Map<String, Multiset<E>> countByGroup(
      ClusterSnapshot snapshot, Class<E> type, Function<NodeView, Optional<E>> property) {
    Map<String, Multiset<E>> counts = new HashMap<>();
    for (NodeView view : snapshot.nodes()) {
      view.groupId()
          .ifPresent(
              id ->
                  property
                      .apply(view)
                      .ifPresent(
                          value ->
                              counts
                                  .computeIfAbsent(id, key -> EnumMultiset.create(type))
                                  .add(value)));
    }
    return counts;
  }

  /** How an enum constant is written in the status and in tags. */
  static String word(Enum<?> constant) {
    return Ascii.toLowerCase(constant.name());
  }

  private static Map<String, Object> describe(
      GroupView group,
      Multiset<NodeView.Phase> phases,
      GpuUse gpus,
      Function<Reason, String> wording) {
    Map<String, Object> described = new LinkedHashMap<>();
    described.put("size", group.size());
    described.put("minSize", group.state().minSize());
    described.put("maxSize", group.state().maxSize());
    described.put("upcoming", group.upcoming());
    described.put("gpus", rounded(gpus.offered()));
    described.put("idleGpus", rounded(gpus.idle()));
    described.put("capacityType", word(group.state().capacityType()));
    group.state().pricePerHour().ifPresent(price -> described.put("pricePerHour", price));
    described.put(
        "nodes", phases.elementSet().stream().collect(toImmutableMap(Status::word, phases::count)));
    group.growthBlocked().ifPresent(reason -> described.put("cannotGrow", wording.apply(reason)));
    group.shrinkBlocked().ifPresent(reason -> described.put("cannotShrink", wording.apply(reason)));
    return described;
  }

  private static Map<String, Object> byReason(
      Map<String, Reason> reasons, Map<Reason.Code, Instant> oldest) {
    Multiset<Reason.Code> counts = EnumMultiset.create(Reason.Code.class);
    Map<Reason.Code, Map<String, String>> examples = new EnumMap<>(Reason.Code.class);
    reasons.forEach(
        (subject, reason) -> {
          if (counts.add(reason.code(), 1) < EXAMPLES_PER_REASON) {
            examples
                .computeIfAbsent(reason.code(), code -> new TreeMap<>())
                .put(PlainText.of(subject), PlainText.of(reason));
          }
        });
    Map<String, Object> described = new LinkedHashMap<>();
    examples.forEach(
        (code, some) -> {
          Map<String, Object> entry = new LinkedHashMap<>();
          entry.put("count", counts.count(code));
          // A time, unlike an age, does not make the status change every second.
          Optional.ofNullable(oldest.get(code))
              .ifPresent(since -> entry.put("since", since.toString()));
          entry.put("examples", some);
          described.put(word(code), entry);
        });
    return described;
  }

  private static double rounded(double value) {
    return Math.round(value * 10_000) / 10_000.0;
  }
}
