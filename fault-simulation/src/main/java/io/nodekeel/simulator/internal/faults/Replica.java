package io.nodekeel.simulator.internal.faults;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.check.CheckResults;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.ReplicaKnowledge;
import io.nodekeel.simulator.internal.faults.check.ReplicaTask;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.World;
import org.jspecify.annotations.Nullable;

/** One process of the autoscaler, which can die at any moment and is never closed. */
final class Replica {
  private final String name;
  private final World world;
  private final Checker checker;
  private final CheckResults results;
  private final Replicas replicas;
  private final ReplicaKnowledge knowledge;
  private Runnable disconnect = () -> {};
  private @Nullable ReplicaTask task;
  private boolean alive = true;

  Replica(String name, World world, Checker checker, CheckResults results, Replicas replicas) {
    this.name = name;
    this.world = world;
    this.checker = checker;
    this.results = results;
    this.replicas = replicas;
    knowledge = checker.newReplicaKnowledge();
  }

  void start(StateStore shared) {
    SimulationContext context = world.context();
    CallInterceptor interceptor = new CallInterceptor(this, replicas, context, checker);
    CloudProvider provider =
        world
            .cloud()
            .connect(
                context.hostClock(), new InterceptedStore(shared, interceptor.withinProvider()));
    disconnect = provider::close;
    Settings settings =
        Settings.of(
                ImmutableMap.<String, Object>builder()
                    .putAll(world.scenario().settings())
                    .put("steer-scheduler", world.context().isSteered())
                    .buildOrThrow())
            .overriddenBy(Settings.of(world.cloud().engineSettings()));
    Autoscaler.builder()
        .settings(settings)
        .policy(new RecklessPolicy(observed(Policies.create(Policies.DEFAULT, settings)), context))
        .cluster(new InterceptedCluster(world.cluster(), interceptor, checker))
        .provider(
            () ->
                interceptor.cloudRead("list the groups", provider::nodeGroups).stream()
                    .map(group -> intercept(group, interceptor))
                    .toList())
        .stateStore(new InterceptedStore(shared, interceptor))
        .leadership(this::leads)
        .clock(context.hostClock())
        .scheduler(context.time().scheduler(this::isAlive))
        .executor(this::execute)
        .listener(this::onDecision)
        .build()
        .start();
  }

  ReplicaKnowledge knowledge() {
    return knowledge;
  }

  /** The task that is running. */
  ReplicaTask task() {
    return requireNonNull(task);
  }

  boolean isAlive() {
    return alive;
  }

  boolean leads() {
    return replicas.leads(this);
  }

  void die() {
    alive = false;
  }

  void disconnect() {
    disconnect.run();
  }

  @Override
  public String toString() {
    return name;
  }

  private ScalingPolicy observed(ScalingPolicy policy) {
    return (snapshot, context) -> {
      ScalingPlan plan = policy.plan(snapshot, context);
      if (plan.actions().stream().anyMatch(Action.Remove.class::isInstance)) {
        checker.removalPlanned();
      }
      return plan;
    };
  }

  private NodeGroup intercept(NodeGroup group, CallInterceptor interceptor) {
    Pool pool =
        world.scenario().pools().stream()
            .filter(any -> any.id().equals(group.id()))
            .findFirst()
            .orElseThrow();
    return new InterceptedGroup(group, pool, interceptor, replicas, checker);
  }

  private void execute(Runnable action) {
    SimulationContext context = world.context();
    ReplicaTask next = new ReplicaTask(knowledge, context.now(), context.hostClock().instant());
    context.after(
        context.random().seconds(0.02, 0.4),
        () -> {
          if (alive) {
            ReplicaTask hanging = task;
            task = next;
            action.run();
            task = hanging;
          }
        });
  }

  private void onDecision(Decision decision) {
    if (decision.kind() == Decision.Kind.GROW) {
      checker.growthAnnounced(decision, knowledge);
    } else if (decision.kind() == Decision.Kind.REMOVE) {
      checker.removalAnnounced(decision, knowledge);
    } else if (decision.kind() == Decision.Kind.RELEASE) {
      knowledge.removalEnded(decision.subject());
    } else if (decision.kind() == Decision.Kind.FAILURE) {
      Reason reason = decision.reason();
      results.require(
          Check.PASS_COMPLETES,
          reason.code() != Reason.Code.POLICY_FAILED && reason.code() != Reason.Code.OTHER,
          "%s reported: %s",
          name,
          decision);
    }
    world.context().log("%s says %s", name, decision);
  }
}
