package io.nodekeel.engine.internal.steering;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.steering.NominationWrites.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each pending pod nominated for the node on which the plan has room for it.
 *
 * <p>No node is held back for this, since a taint would outlive an autoscaler that died. Kubernetes
 * itself keeps pods off a new node until it is ready, and the nominations are made in that time.
 * The scheduler erases one whenever it tries the pod in vain, so it is made again; once nobody does
 * that, none lasts beyond the pod's next attempt.
 */
public final class Steering {
  /** A write that the watch does not show after this long has been erased, and is made again. */
  private static final Duration WATCH_LAG = Duration.ofSeconds(2);

  /** A pod that an open node has not taken in this time keeps no more room there. */
  private static final Duration LONGEST_ON_OPEN_NODE = Duration.ofMinutes(2);

  /** The nodes that take pods are in the most haste, and then those that registered first. */
  private static final Comparator<NodeView> URGENCY =
      Comparator.<NodeView, Boolean>comparing(view -> view.phase() == NodeView.Phase.STARTING)
          .thenComparing(view -> view.node().createdAt())
          .thenComparing(view -> view.node().name());

  /** What is under way for one pod. */
  private static final class Progress {
    /** The last write, until the watch shows it. */
    @Nullable Write unseen;

    /** When its call ended; null while that runs. */
    @Nullable Instant endedAt;

    @Nullable Instant onOpenNodeSince;
  }

  /** A successor may have the id of the pod that it replaces. */
  private record PodKey(String id, Instant createdAt) {
    static PodKey of(Pod pod) {
      return new PodKey(pod.id(), pod.createdAt());
    }
  }

  private final boolean enabled;
  private final NominationWrites writes;
  private final NominationResults results = new NominationResults();
  private Map<PodKey, Progress> progress = new HashMap<>();

  public Steering(Cluster cluster, Calls calls, Settings settings) {
    enabled = settings.get(EngineSettings.STEER);
    writes = new NominationWrites(cluster, calls, this::ended);
  }

  /** Makes and withdraws nominations until they agree with the plan. */
  public void follow(ClusterSnapshot snapshot, ScalingPlan plan, Pass pass) {
    if (!enabled) {
      return;
    }
    writes.collect(pass);
    Destinations destinations = new Destinations(snapshot, plan);
    Map<PodKey, Progress> before = progress;
    progress = new HashMap<>();
    Set<String> awaitedNodes = new HashSet<>();
    List<Write> due = new ArrayList<>();
    ListMultimap<NodeView, Write> nominations =
        MultimapBuilder.treeKeys(URGENCY).arrayListValues().build();
    for (Pod pod : snapshot.cluster().pendingPods()) {
      if (!Destinations.maySteer(pod)) {
        continue;
      }
      Progress its = requireNonNullElseGet(before.get(PodKey.of(pod)), Progress::new);
      progress.put(PodKey.of(pod), its);
      Optional<NodeView> destination =
          destinations.of(pod).filter(view -> !hasWaitedTooLong(its, view, pass));
      Write wanted = new Write(pod, destination.map(view -> view.node().name()));
      wanted.node().ifPresent(awaitedNodes::add);
      if (isDue(wanted, its, pass) && !mayBePreempting(pod, destinations)) {
        destination.map(nominations::get).orElse(due).add(wanted);
      }
    }
    due.addAll(nominations.values());
    results.announce(awaitedNodes, destinations, pass);
    writes.send(due, this::started, pass);
  }

  private static boolean hasWaitedTooLong(Progress its, NodeView destination, Pass pass) {
    if (destination.phase() == NodeView.Phase.STARTING) {
      its.onOpenNodeSince = null;
      return false;
    }
    Instant since =
        Comparators.min(requireNonNullElse(its.onOpenNodeSince, pass.now()), pass.now());
    its.onOpenNodeSince = since;
    return pass.isDue(since.plus(LONGEST_ON_OPEN_NODE));
  }

  private static boolean isDue(Write wanted, Progress its, Pass pass) {
    Optional<String> shown = wanted.pod().nominatedNode();
    Write unseen = its.unseen;
    if (unseen != null) {
      if (its.endedAt == null) {
        return false;
      } else if (!unseen.node().equals(shown)
          && !its.endedAt.isAfter(pass.now())
          && !pass.isDue(its.endedAt.plus(WATCH_LAG))) {
        return false;
      }
      its.unseen = null;
    }
    return !wanted.node().equals(shown);
  }

  /**
   * Preemption that chooses the node for which we have nominated the pod writes nothing, so its
   * nomination cannot be told from ours. Wherever it could have victims, the scheduler alone
   * changes the nomination.
   */
  private static boolean mayBePreempting(Pod pod, Destinations destinations) {
    return pod.nominatedNode().flatMap(destinations::node).stream()
        .flatMap(view -> view.node().pods().stream())
        .anyMatch(
            other ->
                other.priority() < pod.priority() && other.mobility() != Pod.Mobility.NODE_BOUND);
  }

  private void started(Write write) {
    Progress its = requireNonNull(progress.get(PodKey.of(write.pod())));
    its.unseen = write;
    its.endedAt = null;
  }

  private void ended(Write write, boolean made, Pass pass) {
    Progress its = progress.get(PodKey.of(write.pod()));
    if (its != null) {
      its.endedAt = pass.now();
      pass.wakeAt(pass.now().plus(WATCH_LAG));
    }
    if (made) {
      write.node().ifPresent(name -> results.nominated(write.pod(), name));
    }
  }
}
