package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Lifecycle;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses.Cause;
import io.nodekeel.simulator.internal.faults.world.SeededRandom;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives nodes reasons to be replaced: new images, requests, bad conditions and notices. */
final class LifecycleInjector {
  private static final double USUAL = 0.02;

  private final World world;
  private final SimulationContext context;
  private final SeededRandom random;
  private final ReplacementCauses causes;
  private final Checker checker;

  LifecycleInjector(World world, Checker checker) {
    this.world = world;
    this.checker = checker;
    context = world.context();
    random = context.random();
    causes = world.causes();
  }

  void inject(Pool pool) {
    if (context.shouldInject(Fault.IMAGE_CHANGE, 1.5 * USUAL) && world.cloud().changeImage(pool)) {
      context.recordFault(Fault.IMAGE_CHANGE, pool.id());
      world
          .cloud()
          .snapshot(pool)
          .instances()
          .keySet()
          .forEach(providerId -> causes.begin(providerId, Cause.DRIFT));
    }
    pick(Fault.REPLACEMENT_REQUEST, USUAL, pool, Cause.REQUEST)
        .ifPresent(
            node -> {
              node.setReplacementRequested(true);
              beginAndMaybeEnd(node, Cause.REQUEST, () -> node.setReplacementRequested(false));
            });
    pick(Fault.BAD_CONDITION, 1.5 * USUAL, pool, Cause.REPAIR)
        .ifPresent(
            node -> {
              node.setFaultySince(context.now());
              beginAndMaybeEnd(node, Cause.REPAIR, () -> node.setFaultySince(null));
            });
    if (pool.spot()) {
      pick(Fault.SPOT_NOTICE, 4 * USUAL, pool, Cause.NOTICE).ifPresent(this::preemptAfterNotice);
    }
    if (context.shouldInject(Fault.MAINTENANCE, USUAL)) {
      Duration notice = random.seconds(120, 1800);
      candidates(pool, Cause.NOTICE)
          .limit(random.among(List.of(1, 1, 2, 9)))
          .toList()
          .forEach(node -> maintain(node, notice));
    }
  }

  private Optional<ModelNode> pick(Fault fault, double chance, Pool pool, Cause cause) {
    Optional<ModelNode> node =
        context.shouldInject(fault, chance)
            ? random.any(candidates(pool, cause))
            : Optional.empty();
    node.ifPresent(chosen -> context.recordFault(fault, chosen));
    return node;
  }

  private Stream<ModelNode> candidates(Pool pool, Cause cause) {
    return world.cluster().nodes().stream()
        .filter(
            node ->
                node.pool().equals(pool)
                    && node.works()
                    && causes.span(node.providerId(), cause).isEmpty());
  }

  private void beginAndMaybeEnd(ModelNode node, Cause cause, Runnable undo) {
    causes.begin(node.providerId(), cause);
    if (random.chance(0.35)) {
      context.after(
          random.seconds(20, 600),
          () -> {
            context.log("the %s of %s is over", cause, node);
            causes.end(node.providerId(), cause);
            undo.run();
          });
    }
  }

  private void preemptAfterNotice(ModelNode node) {
    Instant deadline = context.now().plus(Lifecycle.TAINT_NOTICE);
    if (random.chance(0.5) || !world.cloud().giveNotice(node.pool(), node.providerId(), deadline)) {
      node.taint(
          new Taint(
              Lifecycle.NOTICE_TAINT,
              "",
              random.among(List.of(Taint.Effect.NO_SCHEDULE, Taint.Effect.PREFER_NO_SCHEDULE))));
    }
    stopAt(
        deadline,
        node,
        () -> {
          causes.preempted(node.providerId());
          world.cloud().preempt(node.pool(), node.providerId());
        });
  }

  private void maintain(ModelNode node, Duration notice) {
    Instant deadline = context.now().plus(notice);
    if (world.cloud().giveNotice(node.pool(), node.providerId(), deadline)) {
      context.recordFault(Fault.MAINTENANCE, node + " in " + notice.toSeconds() + " s");
      stopAt(
          deadline,
          node,
          () -> {
            causes.end(node.providerId(), Cause.NOTICE);
            world.cloud().restart(node.pool(), node.providerId());
          });
    }
  }

  private void stopAt(Instant deadline, ModelNode node, Runnable stop) {
    causes.notice(node.providerId(), deadline);
    context.after(
        Duration.between(context.now(), deadline),
        () -> {
          // Some clouds start a preempted machine again under its old name.
          node.untaint(Lifecycle.NOTICE_TAINT);
          if (world.cloud().snapshot(node.pool()).instances().get(node.providerId())
              == Cloud.State.UP) {
            context.log("the cloud stops %s", node);
            checker.outsider(node.pool(), stop);
          }
        });
  }
}
