package io.nodekeel.simulator.internal.faults;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.internal.faults.check.Briefing;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.Errand;
import io.nodekeel.simulator.internal.faults.check.Verdict;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.Stage;
import io.nodekeel.simulator.internal.faults.world.World;
import org.jspecify.annotations.Nullable;

/** One process of the autoscaler, which can die at any moment and is never closed. */
final class Replica {
  private final String name;
  private final World world;
  private final Checker checker;
  private final Verdict verdict;
  private final Replicas replicas;
  private final Briefing briefing;
  private Runnable disconnect = () -> {};
  private @Nullable Errand errand;
  private boolean alive = true;

  Replica(String name, World world, Checker checker, Verdict verdict, Replicas replicas) {
    this.name = name;
    this.world = world;
    this.checker = checker;
    this.verdict = verdict;
    this.replicas = replicas;
    briefing = checker.newBriefing();
  }

  void start(StateStore shared) {
    Stage stage = world.stage();
    Line line = new Line(this, replicas, stage, checker);
    CloudProvider provider =
        world.cloud().connect(stage.hostClock(), new TappedStore(shared, line.withinProvider()));
    disconnect = provider::close;
    Settings settings =
        Settings.of(world.scenario().settings())
            .overriddenBy(Settings.of(world.cloud().engineSettings()));
    Autoscaler.builder()
        .settings(settings)
        .policy(new RecklessPolicy(Policies.create(Policies.DEFAULT, settings), stage))
        .cluster(new TappedCluster(world.cluster(), line, checker))
        .provider(
            () ->
                line.cloudRead("list the groups", provider::nodeGroups).stream()
                    .map(group -> tap(group, line))
                    .toList())
        .stateStore(new TappedStore(shared, line))
        .leadership(this::leads)
        .clock(stage.hostClock())
        .scheduler(stage.time().scheduler(this::isAlive))
        .executor(this::execute)
        .listener(this::hear)
        .build()
        .start();
  }

  Briefing briefing() {
    return briefing;
  }

  /** The task that is running. */
  Errand errand() {
    return requireNonNull(errand);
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

  private NodeGroup tap(NodeGroup group, Line line) {
    Pool pool =
        world.scenario().pools().stream()
            .filter(any -> any.id().equals(group.id()))
            .findFirst()
            .orElseThrow();
    return new TappedGroup(group, pool, line, replicas, checker);
  }

  private void execute(Runnable task) {
    Stage stage = world.stage();
    Errand next = new Errand(briefing, stage.now(), stage.hostClock().instant());
    stage.after(
        stage.dice().seconds(0.02, 0.4),
        () -> {
          if (alive) {
            Errand hanging = errand;
            errand = next;
            task.run();
            errand = hanging;
          }
        });
  }

  private void hear(Decision decision) {
    if (decision.kind() == Decision.Kind.GROW) {
      checker.growthAnnounced(decision.subject(), briefing);
    } else if (decision.kind() == Decision.Kind.REMOVE) {
      checker.removalAnnounced(decision.subject());
    } else if (decision.kind() == Decision.Kind.FAILURE) {
      Reason reason = decision.reason();
      verdict.require(
          Check.PASS_COMPLETES,
          reason.code() != Reason.Code.POLICY_FAILED && reason.code() != Reason.Code.OTHER,
          "%s reported: %s",
          name,
          decision);
    }
    world.stage().log("%s says %s", name, decision);
  }
}
