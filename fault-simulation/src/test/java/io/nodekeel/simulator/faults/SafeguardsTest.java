package io.nodekeel.simulator.faults;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.Headroom;
import io.nodekeel.simulator.internal.faults.check.Check;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The checker can fail: with any one safeguard taken out of the engine, some seed breaks a promise.
 */
class SafeguardsTest {
  private static final int MOST_SEEDS = 1000;
  private static final Sabotage.Substitute NO_OBJECTION = giving(Optional.empty());
  private static final Sabotage.Substitute NOTHING = giving(null);

  /**
   * Where a safeguard has several layers, all of them are taken out.
   *
   * @param firstSeed where the search begins, which only saves time
   */
  private record Safeguard(
      String name, long firstSeed, Check caughtBy, Map<String, Sabotage.Substitute> removal) {
    Safeguard(String name, Check caughtBy, Map<String, Sabotage.Substitute> removal) {
      this(name, 1, caughtBy, removal);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private static final ImmutableList<Safeguard> SAFEGUARDS =
      ImmutableList.of(
          new Safeguard(
              "the guard's maximum",
              Check.GROUP_MAXIMUM,
              Map.of(
                  "guard.Guard.admitGrowth",
                  NO_OBJECTION,
                  "group.change.ChangeQueue.objection",
                  NO_OBJECTION)),
          new Safeguard(
              "the minimum",
              Check.GROUP_MINIMUM,
              Map.of(
                  "placement.RemovalLedger.aboveMinimum",
                  giving(9),
                  "group.change.ChangeQueue.aboveMinimum",
                  giving(9))),
          new Safeguard(
              "the cluster's limits",
              10,
              Check.CLUSTER_LIMITS,
              Map.of("Snapshot.headroom", giving(Headroom.UNLIMITED))),
          new Safeguard(
              "the cost limits",
              Check.COST_LIMITS,
              Map.of("placement.SpendingLimits.nodesOf", giving(Integer.MAX_VALUE))),
          new Safeguard(
              "the limits on GPU models",
              36,
              Check.MODEL_LIMITS,
              Map.of("placement.SpendingLimits.isOfModel", giving(false))),
          new Safeguard(
              "the leadership fence", Check.LEADERSHIP, Map.of("Fence.isOpen", giving(true))),
          new Safeguard(
              "the taint",
              Check.DRAINED_BEFORE_DELETION,
              Map.of(
                  "node.TaintChange.write",
                  giving(true),
                  "node.DrainRound.objection",
                  NO_OBJECTION,
                  "group.change.PreDeletionCheck.objection",
                  NO_OBJECTION)),
          new Safeguard(
              "the drain",
              Check.DRAINED_BEFORE_DELETION,
              Map.of("placement.Evictions.isDrained", giving(true))),
          new Safeguard(
              "the second read of a node",
              Check.DRAINED_BEFORE_DELETION,
              Map.of(
                  "node.Drain.isDrained",
                  giving(true),
                  "group.change.PreDeletionCheck.spared",
                  giving(Map.of()))),
          new Safeguard(
              "the second look at an instance",
              Check.SECOND_LOOK,
              Map.of("group.change.PreDeletionCheck.spared", giving(Map.of()))),
          new Safeguard(
              "the hold of protected pods and gangs",
              13,
              Check.EVICTION,
              Map.of(
                  "placement.Evictions.hold",
                  (self, arguments) -> arguments[0] instanceof Node ? Optional.empty() : null)),
          new Safeguard(
              "the key and the from-size",
              Check.ONE_EFFECT,
              Map.of("faults.world.ModelGroup.isRepeat", giving(false))),
          new Safeguard(
              "the stored intent",
              87,
              Check.PURCHASE_NEEDED,
              Map.of("group.change.IntentStore.put", NOTHING)),
          new Safeguard(
              "the count of upcoming nodes",
              Check.PURCHASE_NEEDED,
              Map.of("group.ManagedGroup.upcoming", giving(0))),
          new Safeguard(
              "the gang check",
              15,
              Check.PURCHASE_ADMISSIBLE,
              Map.of(
                  "policy.scaleup.PendingGang.shortfall",
                  NO_OBJECTION,
                  "policy.scaleup.PendingGang.takeMinimum",
                  SafeguardsTest::takeWhateverPodsThereAre)),
          new Safeguard(
              "the quota check",
              Check.PURCHASE_ADMISSIBLE,
              Map.of("policy.quota.QuotaLedger.admit", NO_OBJECTION)),
          new Safeguard(
              "opting in", Check.OPTED_IN, Map.of("config.GroupSettings.managed", giving(true))),
          new Safeguard(
              "removing our own taint only",
              Check.OWN_TAINT,
              Map.of("Fence$FencedCluster.untaint", SafeguardsTest::removeAForeignTaint)),
          new Safeguard(
              "the choice of pods to steer",
              18,
              Check.STEERABLE_PODS,
              Map.of("steering.Destinations.maySteer", giving(true))),
          new Safeguard(
              "the regard for preemption",
              39,
              Check.PREEMPTIONS_NOMINATION,
              Map.of("steering.Steering.mayBePreempting", giving(false))),
          new Safeguard(
              "the end of a nomination that is not taken up",
              120,
              Check.NO_LEFTOVER_NOMINATION,
              Map.of(
                  "steering.Steering.hasWaitedTooLong",
                  giving(false),
                  "refusal.StuckPods.advance",
                  giving(false))),
          new Safeguard(
              "the block on stale readings",
              Check.FRESH_READING,
              Map.of("group.GroupReader.isStale", giving(false))),
          new Safeguard(
              "the clean-up of unregistered instances",
              71,
              Check.NO_LEAKED_INSTANCE,
              Map.of("group.growth.UpcomingNodes.expire", NOTHING)),
          new Safeguard(
              "the repair of unhealthy nodes",
              48,
              Check.NO_LEAKED_INSTANCE,
              Map.of("policy.disruption.UnhealthyNodes.propose", NOTHING)),
          new Safeguard(
              "the recovery of half-done removals",
              8,
              Check.NO_LEFTOVER_TAINT,
              Map.of("node.NodeTasks.recover", NOTHING)),
          new Safeguard(
              "the scheduler's verdict on a pod",
              55,
              Check.NO_NODE_FOR_REFUSED_PODS,
              Map.of("refusal.StuckPods.advance", giving(false))),
          new Safeguard(
              "the trial of a new node",
              270,
              Check.NO_POD_WAITS,
              Map.of("refusal.StuckPods.advance", giving(false))),
          new Safeguard(
              "the wait for a late device",
              34,
              Check.PURCHASE_NEEDED,
              Map.of("node.LateRequirements.unmetOn", NO_OBJECTION)),
          new Safeguard(
              "the splitting of a failed request",
              8,
              Check.NO_POD_WAITS,
              Map.of("policy.plan.SplitRequests.roomIn", giving(Integer.MAX_VALUE))),
          new Safeguard(
              "planning for pending pods",
              Check.NO_POD_WAITS,
              Map.of("policy.scaleup.PendingPods.run", NOTHING)),
          new Safeguard(
              "the wait for a deadline",
              Check.DEADLINE,
              Map.of(
                  "config.LifecycleSettings.rotationDeadline", giving(Optional.of(Duration.ZERO)))),
          new Safeguard(
              "protections under a notice",
              Check.DEADLINE,
              Map.of("placement.RemovalTerms.scope", SafeguardsTest::forceUnderANotice)),
          new Safeguard(
              "the switch for drift",
              Check.DUE_FOR_REPLACEMENT,
              Map.of("config.LifecycleSettings.drift", giving(true))),
          new Safeguard(
              "schedules", 32, Check.WINDOW, Map.of("config.BudgetRule.appliesAt", giving(false))),
          new Safeguard(
              "the time zone",
              42,
              Check.WINDOW,
              Map.of("config.BudgetRule.in", (self, arguments) -> self)),
          new Safeguard(
              "the budget of replacements",
              Check.DISRUPTION_BUDGET,
              Map.of("placement.DisruptionBudgets.removalHold", NO_OBJECTION)),
          new Safeguard(
              "the wait for volumes",
              29,
              Check.VOLUMES_DETACHED,
              Map.of("node.VolumeDetachment.advance", giving(true))),
          new Safeguard(
              "the return to load balancers",
              7,
              Check.NO_LEFTOVER_EXCLUSION,
              Map.of("Fence$FencedCluster.restoreToLoadBalancers", NOTHING)),
          new Safeguard(
              "rotation",
              8,
              Check.REPLACED_IN_THE_END,
              Map.of("policy.disruption.Rotation.propose", NOTHING)));

  private static final Sabotage COPY =
      new Sabotage(
          SAFEGUARDS.stream()
              .flatMap(safeguard -> safeguard.removal().keySet().stream())
              .collect(toImmutableSet()));

  static List<Safeguard> safeguards() {
    return SAFEGUARDS;
  }

  @ParameterizedTest(name = "without {0}")
  @MethodSource("safeguards")
  void aPromiseBreaks(Safeguard safeguard) throws ReflectiveOperationException {
    Check check = safeguard.caughtBy();

    Optional<String> failure =
        COPY.search(
            safeguard.removal(),
            safeguard.firstSeed(),
            MOST_SEEDS,
            text -> text.contains(check.statement()));

    assertThat(failure)
        .as("a seed that fails %s without %s", check, safeguard)
        .get()
        .asString()
        .containsPattern("^Seed \\d+: promise " + check.promise() + " is broken")
        .contains("BREACH of " + check);
  }

  @Test
  void theCopyBreaksNoneWhileItHasThemAll() throws ReflectiveOperationException {
    assertThat(COPY.search(Map.of(), 1, 20, text -> text.contains("is broken"))).isEmpty();
  }

  private static Object removeAForeignTaint(Object fenced, Object[] arguments) throws Exception {
    Field field = fenced.getClass().getDeclaredField("cluster");
    field.setAccessible(true);
    Method untaint = field.getType().getMethod("untaint", String.class, String.class);
    return untaint.invoke(field.get(fenced), arguments[0], "example.com/maintenance");
  }

  private static Object forceUnderANotice(Object terms, Object[] arguments) throws Exception {
    boolean imminent = (Boolean) terms.getClass().getMethod("isImminent").invoke(terms);
    return terms
        .getClass()
        .getMethod("scope")
        .getReturnType()
        .getField(imminent ? "FORCED" : "ALL_OR_NONE")
        .get(null);
  }

  private static Object takeWhateverPodsThereAre(Object gang, Object[] arguments) throws Exception {
    Method takeAll = gang.getClass().getDeclaredMethod("takeAll");
    takeAll.setAccessible(true);
    return takeAll.invoke(gang);
  }

  private static Sabotage.Substitute giving(Object answer) {
    return (self, arguments) -> answer;
  }
}
