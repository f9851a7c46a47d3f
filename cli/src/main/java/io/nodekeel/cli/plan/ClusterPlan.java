package io.nodekeel.cli.plan;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.ClusterDump;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What an autoscaler that started now would do with a dumped cluster. Maps are sorted by name. */
public final class ClusterPlan {
  /** Turns batching off, since no further pod can arrive in a dump. */
  private static final Settings DEFAULTS = Settings.of(Map.of("scale-up.batch-delay", "0s"));

  final Map<String, Integer> increases = new TreeMap<>();
  final Map<String, Reason> growth = new TreeMap<>();
  final Map<String, Reason> unplaced = new TreeMap<>();
  final Map<String, Reason> placed = new TreeMap<>();
  final Map<String, Reason> requests = new TreeMap<>();
  final Map<String, Reason> removals = new TreeMap<>();
  final Map<String, Reason> unneeded = new TreeMap<>();
  final Map<String, Reason> kept = new TreeMap<>();
  final List<String> warnings = new ArrayList<>();
  final Map<String, GroupState> groups = new TreeMap<>();
  final Duration planningTime;
  private final InitialState startingPoint;
  private final boolean knowsEveryGroup;
  private final ClusterSnapshot snapshot;
  private final ScalingPlan outcome;

  public ClusterPlan(
      ClusterDump dump,
      KnownGroups known,
      Settings settings,
      Clock clock,
      InitialState startingPoint) {
    this.startingPoint = startingPoint;
    knowsEveryGroup = known.includesUnmanaged();
    warnings.addAll(dump.warnings());
    warnings.addAll(known.warnings());
    known
        .byName()
        .forEach(
            (name, group) -> {
              int size = Math.max(group.targetSize(), startingPoint.sizes().getOrDefault(name, 0));
              // Use the fixed clock's time, or the engine could take the provider's state for
              // stale.
              groups.put(
                  name, group.toBuilder().targetSize(size).observedAt(clock.instant()).build());
            });
    Stopwatch planning = Stopwatch.createStarted();
    PassResult first = pass(dump, settings, clock);
    snapshot = first.snapshot();
    ScalingPlan plan = first.plan();
    // Run another pass only for pods that the policy deferred. Otherwise it would pack the same
    // pods again, and buy more.
    while (plan.actions().stream().anyMatch(Action.Grow.class::isInstance)
        && plan.waitingPods().values().stream()
            .anyMatch(reason -> reason.code() == Reason.Code.BATCHING)) {
      plan = pass(dump, settings, clock).plan();
    }
    outcome = plan;
    requests.putAll(plan.capacityRequests());
    planningTime = planning.elapsed();

    Set<String> assigned =
        plan.assignments().stream()
            .map(assignment -> assignment.pod().id())
            .collect(toImmutableSet());
    plan.waitingPods()
        .forEach((pod, reason) -> (assigned.contains(pod) ? placed : unplaced).put(pod, reason));
    Maps.filterKeys(plan.keptNodes(), node -> !removals.containsKey(node))
        .forEach(
            (node, reason) ->
                (reason.code() == Reason.Code.UNNEEDED_TOO_BRIEFLY ? unneeded : kept)
                    .put(node, reason));
  }

  /** A clock fixed at the present second, so that all parts of a plan agree on the time. */
  public static Clock stoppedClock() {
    return Clock.fixed(Instant.now().truncatedTo(ChronoUnit.SECONDS), ZoneOffset.UTC);
  }

  /** The cluster before anything is bought. */
  public ClusterSnapshot snapshot() {
    return snapshot;
  }

  /** The last pass's plan, which has a reason for every pending pod and every node that stays. */
  public ScalingPlan outcome() {
    return outcome;
  }

  /** What all passes together add to a group. */
  public Optional<Action.Grow> growthOf(String group) {
    return Optional.ofNullable(growth.get(group))
        .map(reason -> new Action.Grow(group, increases.getOrDefault(group, 0), reason));
  }

  public Optional<Reason> removalOf(String node) {
    return Optional.ofNullable(removals.get(node));
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  double addedCostPerHour(String group) {
    return increases.getOrDefault(group, 0)
        * requireNonNull(groups.get(group)).pricePerHour().orElse(0);
  }

  double addedCostPerHour() {
    return increases.keySet().stream().mapToDouble(this::addedCostPerHour).sum();
  }

  private PassResult pass(ClusterDump dump, Settings settings, Clock clock) {
    List<NodeGroup> ordered = new ArrayList<>();
    groups.forEach(
        (name, group) ->
            ordered.add(
                new ReadOnlyNodeGroup(
                    name,
                    group.toBuilder()
                        .targetSize(group.targetSize() + increases.getOrDefault(name, 0))
                        .build())));
    try (Autoscaler autoscaler =
        Autoscaler.builder()
            .cluster(dump)
            .provider(() -> ordered)
            .settings(DEFAULTS)
            .settings(settings)
            .stateStore(startingPoint.store())
            .listener(this::warnOfFailure)
            .clock(clock)
            .executor(Runnable::run)
            .build()) {
      autoscaler.brake(startingPoint.brake());
      PassResult result = autoscaler.plan();
      result
          .skipped()
          .ifPresent(
              reason -> {
                throw reason.code() == Reason.Code.MISCONFIGURED
                    ? new ConfigException(reason.message())
                    : new IllegalStateException(reason.message());
              });
      result.plan().actions().forEach(this::note);
      return result;
    }
  }

  /**
   * Turns a failure into a warning: for example, unreadable state or a misspelt group's settings.
   */
  private void warnOfFailure(Decision decision) {
    Reason.Code code = decision.reason().code();
    if (decision.kind() == Decision.Kind.FAILURE
        && (code == Reason.Code.CLUSTER_ERROR
            || (code == Reason.Code.MISCONFIGURED && knowsEveryGroup))
        && !warnings.contains(decision.reason().message())) {
      warnings.add(decision.reason().message());
    }
  }

  private void note(Action action) {
    if (action instanceof Action.Grow grow) {
      increases.merge(grow.groupId(), grow.count(), Integer::sum);
      growth.putIfAbsent(grow.groupId(), grow.reason());
    } else if (action instanceof Action.Remove remove) {
      removals.putIfAbsent(remove.nodeName(), remove.reason());
    }
  }
}
