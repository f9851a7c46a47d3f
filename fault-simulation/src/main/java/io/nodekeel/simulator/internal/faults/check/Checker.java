package io.nodekeel.simulator.internal.faults.check;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.engine.Decision;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.WorkloadController;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Observes the world after each step, attributes each change in the cloud to the replica or
 * outsider that caused it, and runs the checks. The simulation reports every autoscaler call to it.
 */
public final class Checker {
  private final World world;
  private final CheckResults results;
  private final Map<Pool, GroupHistory> histories = new LinkedHashMap<>();
  private final List<ReplicaKnowledge> knowledgeByReplica = new ArrayList<>();
  private final LimitChecks limits;
  private final DeletionChecks deletions;
  private final ScaleUpChecks purchases;
  private final BudgetChecks budgets;
  private final ConvergenceChecks convergence;

  public Checker(World world, CheckResults results) {
    this.world = world;
    this.results = results;
    world
        .scenario()
        .pools()
        .forEach(
            pool ->
                histories.put(
                    pool, new GroupHistory(pool, world.context(), world.cloud().snapshot(pool))));
    limits = new LimitChecks(world.scenario(), histories.values(), results);
    DueTimes dueTimes = new DueTimes(world);
    budgets = new BudgetChecks(world, dueTimes, results);
    deletions = new DeletionChecks(world, dueTimes, results);
    purchases = new ScaleUpChecks(world, histories.values(), dueTimes, results);
    convergence =
        new ConvergenceChecks(
            world, histories.values(), knowledgeByReplica, limits, dueTimes, results);
  }

  public ConvergenceChecks convergence() {
    return convergence;
  }

  /** Creates the knowledge of a new replica, which has read nothing yet. */
  public ReplicaKnowledge newReplicaKnowledge() {
    ReplicaKnowledge knowledge = new ReplicaKnowledge(world.context(), histories.values());
    knowledgeByReplica.add(knowledge);
    return knowledge;
  }

  /** Checks whatever has changed in the cloud since the last step. */
  public void step() {
    for (GroupHistory group : histories.values()) {
      audit(group, /* byOutsider= */ false);
    }
    deletions.step();
  }

  /** Runs a change that someone else makes to a group, so that no autoscaler is blamed for it. */
  public void outsider(Pool pool, Runnable action) {
    step();
    GroupHistory group = history(pool);
    Cloud.GroupSnapshot before = group.snapshot();
    action.run();
    audit(group, /* byOutsider= */ true);
    Cloud.GroupSnapshot after = group.snapshot();
    group.expectLosses(
        before.target()
            - after.target()
            - Sets.difference(before.instances().keySet(), after.instances().keySet()).size());
    // The autoscaler cannot tell its own growth from instances that the cloud now adds or replaces.
    disturbed(pool, Duration.ZERO);
  }

  /** Notes that growth in the group may fail for so long. */
  public void disturbed(Pool pool, Duration length) {
    history(pool).disturbUntil(world.context().now().plus(length));
  }

  /** Notes that the cloud has only so many machines for the group. */
  public void setCapacity(Pool pool, int machines) {
    history(pool).setCapacity(machines);
  }

  public void read(ReplicaKnowledge by, Pool pool, GroupState state) {
    by.read(pool, state, history(pool).size());
  }

  public void changeBegun(String process, boolean leads, Object change) {
    results.require(Check.LEADERSHIP, leads, "%s began to %s", process, change);
  }

  public void sent(Pool pool, Resize request, ReplicaTask task) {
    touches(pool);
    history(pool).sent(request, task);
    purchases.sent(pool, request);
    if (request.to() < request.from()) {
      requireFreshReading(pool, task);
    }
  }

  public void sent(Pool pool, Deletion request, ReplicaTask task) {
    touches(pool);
    history(pool).sent(request, task);
    request.providerIds().forEach(deletions::sent);
    requireFreshReading(pool, task);
  }

  public void lookedAt(String providerId) {
    deletions.lookedAt(providerId);
  }

  public void taintChanged(ModelNode node, String key) {
    touches(node.pool());
    results.require(Check.OWN_TAINT, key.equals(Taint.OWN_KEY), "%s was changed on %s", key, node);
  }

  /** Notes that our taint was undone by an operator, or by a deposed leader's call in flight. */
  public void reopenedByAnother(ModelNode node) {
    deletions.reopenedByAnother(node);
  }

  public void evicted(Pod pod, ModelNode node) {
    touches(node.pool());
    deletions.evicted(pod, node);
  }

  /** Checks a call that sets or clears the nomination which the pod shows. */
  public void nominationChanging(Pod pod) {
    WorkloadController workloads = world.cluster().workloads();
    results.require(Check.STEERABLE_PODS, !workloads.workOf(pod).isGang(), "%s was", pod);
    results.require(
        Check.PREEMPTIONS_NOMINATION,
        workloads.nominations().hasChanged(pod) || !workloads.nominations().isPreemptions(pod.id()),
        "that of %s was",
        pod);
  }

  public void exclusionChanged(ModelNode node) {
    touches(node.pool());
  }

  public void growthAnnounced(Decision growth, ReplicaKnowledge by) {
    purchases.growthAnnounced(growth.subject(), BudgetChecks.isReplacement(growth), by);
    budgets.growthAnnounced(growth);
  }

  public void removalPlanned() {
    purchases.removalPlanned();
  }

  public void removalAnnounced(Decision removal, ReplicaKnowledge by) {
    purchases.removalAnnounced(removal.subject());
    budgets.removalAnnounced(removal, by);
  }

  private void touches(Pool pool) {
    results.require(Check.OPTED_IN, pool.optedIn(), "%s was", pool.id());
  }

  private void requireFreshReading(Pool pool, ReplicaTask task) {
    results.require(
        Check.FRESH_READING, task.by().isFresh(pool, task.hostTime()), "%s was shrunk", pool.id());
  }

  private void audit(GroupHistory group, boolean byOutsider) {
    Pool pool = group.pool();
    Cloud.GroupSnapshot before = group.snapshot();
    Cloud.GroupSnapshot after = world.cloud().snapshot(pool);
    if (after.equals(before)) {
      return;
    }
    int sizeBefore = group.size();
    List<String> gone =
        List.copyOf(Sets.difference(before.instances().keySet(), after.instances().keySet()));
    List<String> named =
        byOutsider ? List.of() : gone.stream().filter(id -> wasNamed(group, id)).toList();
    boolean lowers = world.cloud().deletionLowersTarget();
    int pendingDropBefore = group.pendingTargetDrop();
    group.update(after, lowers ? 0 : named.size());
    if (after.target() != before.target() || !gone.isEmpty()) {
      world
          .context()
          .log(
              "group %s has a target of %s%s",
              pool.id(),
              after.target(),
              gone.isEmpty() ? "" : ", and lost " + Lists.transform(gone, ModelNode::nameOf));
    }
    List<ReplicaTask> causes = new ArrayList<>();
    if (!byOutsider) {
      for (String providerId : gone) {
        auditLoss(group, providerId, named.contains(providerId), before, sizeBefore - named.size())
            .ifPresent(causes::add);
      }
      int change = after.target() - before.target() + (lowers ? named.size() : 0);
      // Some clouds lower the target only after a deletion. That is not a second scale-down.
      change =
          change < 0
              ? Math.min(0, change + pendingDropBefore + (lowers ? 0 : named.size()))
              : change;
      auditResize(group, change).ifPresent(causes::add);
    }
    for (ReplicaKnowledge knowledge : knowledgeByReplica) {
      if (causes.stream().noneMatch(task -> task.by().equals(knowledge))) {
        knowledge.changedByAnother(pool, group.size() - sizeBefore);
      }
    }
    gone.forEach(providerId -> world.cluster().follow(pool, providerId, null));
    after
        .instances()
        .forEach(
            (providerId, state) -> {
              if (state != before.instances().get(providerId)) {
                world.cluster().follow(pool, providerId, state);
              }
            });
  }

  /**
   * Whether an autoscaler asked for this deletion. While someone else's lower target is taking
   * instances, only a request of the last second counts, since an older one may have been refused.
   */
  private boolean wasNamed(GroupHistory group, String providerId) {
    return group
        .deletionRequest(providerId)
        .filter(
            task ->
                !group.hasSurplus() || task.begunAt().plusSeconds(1).isAfter(world.context().now()))
        .isPresent();
  }

  private Optional<ReplicaTask> auditLoss(
      GroupHistory group,
      String providerId,
      boolean named,
      Cloud.GroupSnapshot before,
      int sizeAfter) {
    Optional<ReplicaTask> task = group.deletionRequest(providerId).filter(any -> named);
    if (named
        || (!group.takeSurplus() && before.instances().get(providerId) != Cloud.State.STOPPED)) {
      deletions.lost(providerId, named);
    }
    if (task.isPresent()) {
      deletions.deleted(providerId, task.get());
      limits.shrunk(group, sizeAfter + limits.allowedShortfall(group, providerId), task.get());
    }
    return task;
  }

  private Optional<ReplicaTask> auditResize(GroupHistory group, int change) {
    Optional<ReplicaTask> cause = Optional.empty();
    for (int left = change; left != 0; ) {
      Optional<GroupHistory.Order> order = group.fulfil(left);
      if (left > 0) {
        results.require(
            Check.ONE_EFFECT,
            order.isPresent(),
            "%s grew by %s that no open request explains",
            group.pool().id(),
            left);
      }
      if (order.isEmpty()) {
        // The rest of an all-or-nothing request went with the part that was given back.
        break;
      }
      cause = Optional.of(order.get().task());
      if (left > 0) {
        limits.grown(group, order.get().task());
        purchases.bought(group, order.get());
      } else {
        limits.shrunk(group, order.get().request().to(), order.get().task());
      }
      left -= order.get().change();
    }
    return cause;
  }

  private GroupHistory history(Pool pool) {
    return requireNonNull(histories.get(pool));
  }
}
