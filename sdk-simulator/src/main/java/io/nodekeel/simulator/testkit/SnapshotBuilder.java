package io.nodekeel.simulator.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.PassResult;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.internal.FixedCluster;
import io.nodekeel.simulator.internal.SimulatedAutoscaler;
import io.nodekeel.simulator.internal.cloud.Machine;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Describes a cluster at one moment, to test a single pass of a policy. The snapshot comes from the
 * real engine, so the built-in policies can plan on it too. Not thread-safe.
 *
 * <pre>{@code
 * PassResult result =
 *     new SnapshotBuilder().group("gpu", group).node("gpu", busy).pending(waiting).plan(policy);
 * }</pre>
 */
public final class SnapshotBuilder {
  /** Old enough that no node counts as starting. */
  private static final Duration NODE_AGE = Duration.ofDays(1);

  private record Member(GroupSpec group, List<Pod> pods) {}

  private final Map<String, GroupSpec> groups = new LinkedHashMap<>();
  private final List<Member> members = new ArrayList<>();
  private final List<Pod> pending = new ArrayList<>();
  private final List<Queue> queues = new ArrayList<>();
  private Settings settings = Settings.EMPTY;
  private Instant now = Replay.START;

  /** Starts an empty cluster at {@link Replay#START}, with the default settings. */
  public SnapshotBuilder() {}

  /**
   * Adds a group without nodes, with the bounds, template, price and capacity type of this state.
   */
  public SnapshotBuilder group(String id, GroupState state) {
    checkArgument(!groups.containsKey(id), "there are two groups called %s", id);
    groups.put(id, GroupSpec.of(id, state, Duration.ZERO));
    return this;
  }

  /**
   * Adds a ready node that runs these pods. The third node of the cluster is called {@code
   * GROUP-3}.
   */
  public SnapshotBuilder node(String groupId, Pod... pods) {
    GroupSpec group = groups.get(groupId);
    checkArgument(group != null, "there is no group %s; add it before its nodes", groupId);
    members.add(new Member(group, List.of(pods)));
    return this;
  }

  public SnapshotBuilder pending(Pod... pods) {
    pending.addAll(List.of(pods));
    return this;
  }

  public SnapshotBuilder queue(Queue queue) {
    queues.add(requireNonNull(queue));
    return this;
  }

  /** Adds a layer of the autoscaler's settings. */
  public SnapshotBuilder settings(Settings layer) {
    settings = settings.overriddenBy(layer);
    return this;
  }

  /** Sets the time that the policy is told, which must not be before {@link Replay#START}. */
  public SnapshotBuilder at(Instant time) {
    checkArgument(!time.isBefore(Replay.START), "simulated time starts at %s", Replay.START);
    now = time;
    return this;
  }

  /**
   * What a policy would be shown.
   *
   * @throws ConfigException if the settings are bad
   */
  public ClusterSnapshot build() {
    return plan((snapshot, context) -> ScalingPlan.EMPTY).snapshot();
  }

  /**
   * The policy's first plan for this cluster, and what the guard takes out of it.
   *
   * @throws ConfigException if the settings are bad
   * @throws IllegalStateException if the policy throws
   */
  public PassResult plan(ScalingPolicy policy) {
    List<Node> nodes = new ArrayList<>();
    members.forEach(member -> nodes.add(nodeOf(member, nodes.size() + 1)));
    ClusterState state =
        ClusterState.EMPTY.withNodes(nodes).withPendingPods(pending).withQueues(queues);
    VirtualTime time = new VirtualTime();
    time.runUntil(now);
    SimulatedAutoscaler simulated =
        SimulatedAutoscaler.assemble(
            Autoscaler.builder().cluster(new FixedCluster(state)).policy(policy),
            time,
            List.copyOf(groups.values()),
            settings);
    nodes.forEach(node -> simulated.cloud().addRunning(node.name(), node.createdAt()));
    try (Autoscaler autoscaler = simulated.autoscaler()) {
      PassResult result = autoscaler.plan();
      checkState(
          result.skipped().isEmpty(), "%s", result.skipped().map(Reason::message).orElse(""));
      return result;
    }
  }

  private Node nodeOf(Member member, int serial) {
    Machine machine =
        new Machine(
            member.group().name() + "-" + serial, member.group(), now.minus(NODE_AGE), true);
    NodeShape shape =
        member.group().shape().toBuilder().label(NodeLabels.HOSTNAME, machine.name()).build();
    return Node.builder(machine.name(), machine.providerId(), shape)
        .createdAt(machine.readyAt())
        .pods(member.pods())
        .build();
  }
}
