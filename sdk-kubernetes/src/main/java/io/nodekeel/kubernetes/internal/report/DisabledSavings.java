package io.nodekeel.kubernetes.internal.report;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.Policies;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.ValueSettings;
import io.nodekeel.kubernetes.internal.PlainText;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The ways of saving money that do not apply in a cluster, each with the cause. */
final class DisabledSavings {
  private static final int GROUPS_NAMED = 3;

  private final Settings settings;
  private final ClusterSnapshot snapshot;
  private final List<Map<String, String>> found = new ArrayList<>();

  private DisabledSavings(Settings settings, ClusterSnapshot snapshot) {
    this.settings = settings;
    this.snapshot = snapshot;
  }

  /** Each has the keys {@code saving} and {@code why}. */
  static List<Map<String, String>> in(Settings settings, ClusterSnapshot snapshot) {
    DisabledSavings savings = new DisabledSavings(settings, snapshot);
    savings.checkRemovals();
    String policy = settings.get(EngineSettings.POLICY);
    if (policy.equals(Policies.CLASSIC) || policy.equals(Policies.CLASSIC_PRICE)) {
      savings.add(
          "Buying the cheapest mix, and replacing nodes by cheaper ones",
          "policy is " + policy + ".");
    } else {
      savings.checkDefaultPolicy();
    }
    savings.checkSteering();
    return savings.found;
  }

  private void checkRemovals() {
    Map<Reason.Code, Reason> blockers = new EnumMap<>(Reason.Code.class);
    snapshot
        .groups()
        .values()
        .forEach(
            group ->
                group
                    .shrinkBlocked()
                    .ifPresent(reason -> blockers.putIfAbsent(reason.code(), reason)));
    blockers.forEach(
        (code, first) ->
            addForGroups(
                group -> group.shrinkBlocked().filter(reason -> reason.code() == code).isPresent(),
                "Removing nodes",
                PlainText.of(first)));
    addForGroups(
        group -> group.options().disruptionBudget(Math.max(1, group.size())) == 0,
        "Draining nodes",
        "disruption-budget is 0.");
    addForGroups(
        group -> group.state().pricePerHour().isEmpty(),
        "Choosing by price",
        "The provider gives no price, so it is estimated from the node's size.");
  }

  private void checkDefaultPolicy() {
    if (settings.get(EngineSettings.WELL_USED) == 0) {
      addForSetting("Draining underused nodes", EngineSettings.WELL_USED, "0");
    }
    if (settings.get(ValueSettings.MOVES_PER_DAY) == 0) {
      addForSetting("Moving pods to cheaper room", ValueSettings.MOVES_PER_DAY, "0");
    }
    String replacing = "Replacing nodes by cheaper ones";
    if (settings.get(EngineSettings.REPLACE)) {
      addForGroups(
          group -> group.state().has(GroupState.Trait.BEST_EFFORT_DELETION),
          replacing,
          "The cloud does not promise to delete exactly the node that is named.");
    } else {
      addForSetting(replacing, EngineSettings.REPLACE, "false");
    }
    if (!settings.get(EngineSettings.CLOSE)) {
      addForSetting("Keeping small pods off large nodes", EngineSettings.CLOSE, "false");
    }
    if (!settings.get(EngineSettings.MOVE_TO_SPOT)
        && snapshot.groups().values().stream()
            .anyMatch(group -> group.state().capacityType() == CapacityType.SPOT)) {
      addForSetting("Moving pods to Spot unless they opt in", EngineSettings.MOVE_TO_SPOT, "false");
    }
  }

  private void checkSteering() {
    Stream<Pod> pods =
        Stream.concat(
            snapshot.cluster().pendingPods().stream(),
            snapshot.nodes().stream()
                .filter(view -> view.groupId().isPresent())
                .flatMap(view -> view.node().pods().stream()));
    if (!settings.get(EngineSettings.STEER)
        && pods.anyMatch(
            pod ->
                pod.scoring() == Pod.Scoring.SPREAD && pod.mobility() != Pod.Mobility.NODE_BOUND)) {
      addForSetting("Making kube-scheduler pack new nodes", EngineSettings.STEER, "false");
    }
  }

  private void addForGroups(Predicate<GroupView> concerned, String saving, String why) {
    List<String> ids =
        snapshot.groups().values().stream().filter(concerned).map(GroupView::id).toList();
    if (!ids.isEmpty()) {
      int unnamed = ids.size() - GROUPS_NAMED;
      add(
          saving
              + (ids.size() == 1 ? " in group " : " in groups ")
              + ids.stream().limit(GROUPS_NAMED).map(PlainText::of).collect(joining(", "))
              + (unnamed > 0 ? " and " + unnamed + " more" : ""),
          why);
    }
  }

  private void addForSetting(String saving, Setting<?> setting, String value) {
    add(saving, setting.key() + " is " + value + ".");
  }

  private void add(String saving, String why) {
    found.add(ImmutableMap.of("saving", saving, "why", why));
  }
}
