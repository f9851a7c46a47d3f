package io.nodekeel.simulator.internal.faults.check;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Host;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Follows the world step by step, works out to whom each change in the cloud is due, and has it
 * checked. The simulation tells it of every call that an autoscaler makes.
 */
public final class Checker {
  private final World world;
  private final Verdict verdict;
  private final Map<Pool, Ledger> ledgers = new LinkedHashMap<>();
  private final List<Briefing> briefings = new ArrayList<>();
  private final Limits limits;
  private final Deletions deletions;
  private final Purchases purchases;
  private final Convergence convergence;

  public Checker(World world, Verdict verdict) {
    this.world = world;
    this.verdict = verdict;
    world
        .scenario()
        .pools()
        .forEach(
            pool -> ledgers.put(pool, new Ledger(pool, world.stage(), world.cloud().census(pool))));
    limits = new Limits(world.scenario(), ledgers.values(), verdict);
    deletions = new Deletions(world, verdict);
    purchases = new Purchases(world, ledgers.values(), verdict);
    convergence = new Convergence(world, ledgers.values(), briefings, limits, verdict);
  }

  public Convergence convergence() {
    return convergence;
  }

  /** For a process that has been told nothing yet. */
  public Briefing newBriefing() {
    Briefing briefing = new Briefing(world.stage(), ledgers.values());
    briefings.add(briefing);
    return briefing;
  }

  /** Checks whatever has changed in the cloud since the last step. */
  public void step() {
    for (Ledger group : ledgers.values()) {
      audit(group, /* byOutsider= */ false);
    }
  }

  /** Runs something that is done to a group from outside, and holds no autoscaler to it. */
  public void outsider(Pool pool, Runnable action) {
    step();
    Ledger group = ledger(pool);
    Cloud.Census before = group.census();
    action.run();
    audit(group, /* byOutsider= */ true);
    Cloud.Census after = group.census();
    group.expectLosses(
        before.target()
            - after.target()
            - Sets.difference(before.instances().keySet(), after.instances().keySet()).size());
    // Nobody can tell our own growth from what the cloud now adds or replaces.
    disturbed(pool, Duration.ZERO);
  }

  /** Notes that growth in the group may fail for so long. */
  public void disturbed(Pool pool, Duration length) {
    ledger(pool).disturbUntil(world.stage().now().plus(length));
  }

  /** Notes that the cloud has only so many machines for the group. */
  public void setCapacity(Pool pool, int machines) {
    ledger(pool).setCapacity(machines);
  }

  public void read(Briefing by, Pool pool, GroupState state) {
    by.read(pool, state, ledger(pool).size());
  }

  public void changeBegun(String process, boolean leads, Object change) {
    verdict.require(Check.LEADERSHIP, leads, "%s began to %s", process, change);
  }

  public void sent(Pool pool, Resize request, Errand errand) {
    touches(pool);
    ledger(pool).sent(request, errand);
    purchases.sent(pool, request);
    if (request.to() < request.from()) {
      requireFreshReading(pool, errand);
    }
  }

  public void sent(Pool pool, Deletion request, Errand errand) {
    touches(pool);
    ledger(pool).sent(request, errand);
    request.providerIds().forEach(deletions::sent);
    requireFreshReading(pool, errand);
  }

  public void lookedAt(String providerId) {
    deletions.lookedAt(providerId);
  }

  public void taintChanged(Host host, String key) {
    touches(host.pool());
    verdict.require(Check.OWN_TAINT, key.equals(Taint.OWN_KEY), "%s was changed on %s", key, host);
  }

  /** Notes that our taint was undone by an operator, or by a deposed leader's call in flight. */
  public void reopenedByAnother(Host host) {
    deletions.reopenedByAnother(host);
  }

  public void evicted(Pod pod, Host host) {
    touches(host.pool());
    deletions.evicted(pod);
  }

  public void growthAnnounced(String groupId, Briefing by) {
    purchases.growthAnnounced(groupId, by);
  }

  public void removalAnnounced(String nodeName) {
    purchases.removalAnnounced(nodeName);
  }

  private void touches(Pool pool) {
    verdict.require(Check.OPTED_IN, pool.optedIn(), "%s was", pool.id());
  }

  private void requireFreshReading(Pool pool, Errand errand) {
    verdict.require(
        Check.FRESH_READING,
        errand.by().isFresh(pool, errand.hostTime()),
        "%s was shrunk",
        pool.id());
  }

  private void audit(Ledger group, boolean byOutsider) {
    Pool pool = group.pool();
    Cloud.Census before = group.census();
    Cloud.Census after = world.cloud().census(pool);
    if (after.equals(before)) {
      return;
    }
    int sizeBefore = group.size();
    List<String> gone =
        List.copyOf(Sets.difference(before.instances().keySet(), after.instances().keySet()));
    List<String> named =
        byOutsider ? List.of() : gone.stream().filter(id -> wasNamed(group, id)).toList();
    boolean lowers = world.cloud().deletionLowersTarget();
    int owedBefore = group.owed();
    group.update(after, lowers ? 0 : named.size());
    if (after.target() != before.target() || !gone.isEmpty()) {
      world
          .stage()
          .log(
              "group %s has a target of %s%s",
              pool.id(),
              after.target(),
              gone.isEmpty() ? "" : ", and lost " + Lists.transform(gone, Host::nameOf));
    }
    List<Errand> causes = new ArrayList<>();
    if (!byOutsider) {
      for (String providerId : gone) {
        auditLoss(group, providerId, named.contains(providerId), before, sizeBefore - named.size())
            .ifPresent(causes::add);
      }
      int change = after.target() - before.target() + (lowers ? named.size() : 0);
      // A target that follows earlier deletions down takes nothing more.
      change = change < 0 ? Math.min(0, change + owedBefore + (lowers ? 0 : named.size())) : change;
      auditResize(group, change).ifPresent(causes::add);
    }
    for (Briefing briefing : briefings) {
      if (causes.stream().noneMatch(errand -> errand.by().equals(briefing))) {
        briefing.changedByAnother(pool, group.size() - sizeBefore);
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

  /** A deletion that the provider refused must not be blamed for someone else's lower target. */
  private boolean wasNamed(Ledger group, String providerId) {
    return group
        .condemnation(providerId)
        .filter(
            errand ->
                !group.hasSurplus() || errand.begunAt().plusSeconds(1).isAfter(world.stage().now()))
        .isPresent();
  }

  private Optional<Errand> auditLoss(
      Ledger group, String providerId, boolean named, Cloud.Census before, int sizeAfter) {
    Optional<Errand> errand = group.condemnation(providerId).filter(any -> named);
    if (named
        || (!group.takeSurplus() && before.instances().get(providerId) != Cloud.State.STOPPED)) {
      deletions.lost(providerId, named);
    }
    if (errand.isPresent()) {
      deletions.deleted(providerId, errand.get());
      limits.shrunk(group, sizeAfter, errand.get());
    }
    return errand;
  }

  private Optional<Errand> auditResize(Ledger group, int change) {
    Optional<Errand> cause = Optional.empty();
    for (int left = change; left != 0; ) {
      Optional<Ledger.Order> order = group.fulfil(left);
      if (left > 0) {
        verdict.require(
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
      cause = Optional.of(order.get().errand());
      if (left > 0) {
        limits.grown(group, order.get().errand());
        purchases.bought(group, order.get());
      } else {
        limits.shrunk(group, order.get().request().to(), order.get().errand());
      }
      left -= order.get().change();
    }
    return cause;
  }

  private Ledger ledger(Pool pool) {
    return requireNonNull(ledgers.get(pool));
  }
}
