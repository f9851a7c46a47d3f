package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Splitter;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.nebius.emulator.AdviceDefinition;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.nebius.emulator.VictimOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real engine, on this provider and the emulator. */
class AutoscalingTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final ToyCluster cluster = new ToyCluster(nebius, rig.clock);
  private final List<Decision> decisions = new ArrayList<>();
  private Autoscaler autoscaler;
  private int submitted;

  @AfterEach
  void stop() {
    autoscaler.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "OPERATIONS_END_LATE OPERATIONS_ABORT TEMPLATE_IS_REQUIRED"})
  void fromZeroThroughAStockoutAndBackToZero(String quirks) {
    Splitter.on(' ')
        .omitEmptyStrings()
        .split(quirks)
        .forEach(name -> nebius.enable(Quirk.valueOf(name)));
    String cheap = nebius.addGroup(h100("cheap").autoscaling(0, 4));
    String dear =
        nebius.addGroup(
            GroupDefinition.of("dear", "gpu-h200-sxm", Rig.EIGHT_GPUS).autoscaling(0, 4));
    nebius.setShortage(cheap, Shortage.STOCKOUT);
    rig.set("group-defaults.adopt", true);
    start();

    submit(3);
    runUntil(cluster.pending::isEmpty, ofMinutes(9));
    assertThat(decisions)
        .extracting(Decision::kind, Decision::subject)
        .containsSubsequence(
            tuple(Decision.Kind.GROW, cheap),
            tuple(Decision.Kind.BACK_OFF, cheap),
            tuple(Decision.Kind.GROW, dear));
    assertThat(targets(cheap, dear)).containsExactly(0, 3);

    cluster.podsByNode.clear();
    runUntil(
        () -> rig.instances(dear).isEmpty() && nebius.group(dear).target() == 0, ofMinutes(15));
    assertThat(rig.instances(cheap)).isEmpty();
    assertThat(decisions)
        .extracting(Decision::kind)
        .doesNotContain(Decision.Kind.FAILURE, Decision.Kind.RELEASE);
  }

  @Test
  void idleNodesGoWhileAStockoutKeepsAnOperationOpen() {
    String id = fillAndRunShort(Shortage.STOCKOUT);

    runUntil(() -> nebius.nodes().size() == 1, ofMinutes(20));
    assertThat(targets(id)).containsExactly(4);

    runUntil(() -> nebius.group(id).target() == 1 && rig.instances(id).size() == 1, ofMinutes(45));
    assertThat(cluster.killed).isEmpty();
    assertThat(nebius.group(id).labels()).isEmpty();
  }

  @Test
  void idleNodesThatAnOpenOperationHoldsAreAProblemWithItsPrice() {
    fillAndRunShort(Shortage.QUOTA);

    run(ofMinutes(25));

    assertThat(autoscaler.step().problems())
        .map(Reason::message)
        .anySatisfy(
            text ->
                assertThat(text)
                    .contains("cannot be shrunk", "idle nodes may stay", "23.61 an hour each"));
  }

  @Test
  void eightPodsOfHalfAnH100BuyFourNodes() {
    String id = rig.manage(GroupDefinition.of("serve", Rig.H100, "1gpu-16vcpu-200gb"));
    for (int i = 0; i < 8; i++) {
      cluster.pending.add(
          pod("half-" + i, Resources.ofMib(1000, 1000), GpuRequest.memoryMib(40_000)).build());
    }
    start();

    run(ofMinutes(1));

    assertThat(targets(id)).containsExactly(4);
  }

  @Test
  void aPodThatMissesARealNodesMemoryBuysNothingAndOneThatNeedsItsLastCpuDoes() {
    String id = rig.manage(GroupDefinition.of("serve", "gpu-l40s-d", "1gpu-16vcpu-96gb"));
    cluster.pending.add(
        pod("88-gib", Resources.ofMib(1000, 88 << 10), GpuRequest.whole(1)).build());
    start();
    run(ofMinutes(1));
    assertThat(targets(id)).containsExactly(0);

    cluster.pending.add(
        pod("all-cpus", Resources.ofMib(15_900, 86 << 10), GpuRequest.whole(1)).build());
    run(ofMinutes(1));
    assertThat(targets(id)).containsExactly(1);
  }

  @Test
  void aGroupThatIsAdvisedAgainstIsTriedLastButTried() {
    String cheap = rig.manage(h100("cheap"));
    String dear = rig.manage(GroupDefinition.of("dear", "gpu-h200-sxm", Rig.EIGHT_GPUS));
    rig.set("groups." + dear + ".max-size", 1);
    nebius.advise(AdviceDefinition.of(Rig.H100, Rig.EIGHT_GPUS, "fabric-2"));
    start();

    submit(1);
    runUntil(cluster.pending::isEmpty, ofMinutes(3));
    assertThat(targets(cheap, dear)).containsExactly(0, 1);

    submit(1);
    runUntil(cluster.pending::isEmpty, ofMinutes(3));
    assertThat(targets(cheap, dear)).containsExactly(1, 1);
  }

  @ParameterizedTest
  @CsvSource({"false, 1, 0", "true, 0, 1"})
  void aGroupIsSkippedWhileItsPricingPolicyIsBlocked(
      boolean blocked, int spotNodes, int plainNodes) {
    nebius.setPricingPolicy("pricingpolicy-cap", blocked);
    String spot = rig.manage(h100("spot").pricingPolicy("pricingpolicy-cap"));
    String plain = rig.manage(h100("plain"));
    submit(1);
    start();

    run(ofMinutes(1));

    assertThat(targets(spot, plain)).containsExactly(spotNodes, plainNodes);
  }

  @Test
  void aGroupRollsToANewImageOnceANodeHasIt() {
    String id = startBusy(2, "rotation.drift");
    List<String> old = rig.instances(id);
    nebius.publishImage(id);

    submit(1);
    runUntil(() -> Collections.disjoint(rig.instances(id), old), ofMinutes(30));

    assertAllWorkRuns(id, 3);
  }

  @Test
  void nothingIsBoughtOrDeletedBesideARolloutOfNebiussOwn() {
    String id = startBusy(2, "rotation.drift");

    nebius.upgrade(id);
    run(ofMinutes(10));

    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void aNodeIsReplacedBeforeItsMaintenance() {
    String id = startBusy(2);
    String noticed = rig.instances(id).get(1);
    // A young node is replaced only shortly before its deadline.
    rig.clock.advance(ofHours(5));

    nebius.scheduleMaintenance(noticed, rig.clock.instant().plus(ofMinutes(30)));
    runUntil(() -> !rig.instances(id).contains(noticed), ofMinutes(15));

    assertAllWorkRuns(id, 2);
  }

  @Test
  void aNodeWithAGpuErrorIsRepairedAfterFiveMinutes() {
    String id = startBusy(2, "repair.enabled");
    String broken = rig.instances(id).get(1);

    nebius.raiseCondition(broken, "NebiusGPUError");
    run(ofMinutes(4));
    assertThat(rig.takeChanges()).isEmpty();
    runUntil(() -> !rig.instances(id).contains(broken), ofMinutes(10));

    assertAllWorkRuns(id, 2);
  }

  /** A group with a pod on each node, and these settings of the engine turned on. */
  private String startBusy(int nodes, String... flags) {
    String id = rig.manage(h100("train").fixedCount(nodes));
    Stream.of(flags).forEach(flag -> rig.settings.put("group-defaults." + flag, "true"));
    submit(nodes);
    start();
    run(ofMinutes(1));
    return id;
  }

  private void assertAllWorkRuns(String id, int pods) {
    assertThat(cluster.podsByNode).hasSize(pods);
    assertThat(cluster.killed).isEmpty();
    assertThat(targets(id)).containsExactly(pods);
  }

  /** Three busy nodes and a fourth that cannot be had. Then all work but one pod ends. */
  private String fillAndRunShort(Shortage shortage) {
    nebius.enable(Quirk.OPERATIONS_END_LATE);
    String id = rig.manage(h100("train").fixedCount(3));
    nebius.setShortage(id, shortage);
    rig.settings.put("group-defaults.unneeded-time", "1m");
    submit(4);
    start();
    run(ofMinutes(7));
    cluster.pending.clear();
    rig.instances(id).subList(1, 3).forEach(this::finishPodOn);
    return id;
  }

  @Test
  void idleNodesGoOneAfterAnotherAcrossRestartsAndBusyOnesStay() {
    String id = rig.manage(h100("train").fixedCount(4));
    submit(4);
    cluster.sync();
    start();

    for (int left = 3; left >= 1; left--) {
      finishPodOn(rig.instances(id).get(left));
      int size = left;
      runUntil(() -> nebius.nodes().size() == size, ofMinutes(15));
      autoscaler.close();
      start();
    }

    run(ofMinutes(10));
    assertThat(rig.instances(id)).hasSize(1);
    assertThat(targets(id)).containsExactly(1);
    assertThat(cluster.killed).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 0"})
  void strictModeSavesAProtectedPodFromAServiceThatPicksBadly(boolean strict, int killed) {
    nebius.setVictimOrder(VictimOrder.OLDEST);
    rig.manage(h100("train").fixedCount(2));
    rig.set("groups.train.strict", strict);
    cluster.pending.add(pod("precious").protectedBecause("it cannot checkpoint").build());
    start();

    run(ofMinutes(15));

    assertThat(cluster.killed).hasSize(killed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPreemptedInstanceIsDeletedAndItsPodRunsAgain(boolean replacedByNebius) {
    if (replacedByNebius) {
      nebius.enable(Quirk.PREEMPTED_INSTANCES_ARE_REPLACED);
    }
    String id = rig.manage(h100("spot").preemptible().fixedCount(2));
    submit(2);
    start();
    run(ofMinutes(1));
    String preempted = rig.instances(id).get(1);

    nebius.preempt(preempted);
    cluster.sync();
    cluster.pending.add(cluster.killed.remove(0));

    runUntil(cluster.pending::isEmpty, ofMinutes(10));
    assertThat(rig.instances(id)).hasSize(2).doesNotContain(preempted);
    assertThat(cluster.killed).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void underRandomFaultsNoPodIsLostAndNothingIsLeftBehind(int seed) {
    Random random = new Random(seed);
    Stream.of(Quirk.values()).filter(quirk -> random.nextInt(4) == 0).forEach(nebius::enable);
    Stream.of(Delay.STATUS, Delay.LISTING, Delay.NOTICE_LOSS, Delay.REPLACE)
        .forEach(delay -> nebius.setDelay(delay, ofSeconds(random.nextInt(3) * 15L)));
    String one = rig.manage(h100("one"));
    String two = nebius.addGroup(h100("two").autoscaling(0, 5));
    rig.set("groups.two.adopt", true);
    rig.settings.put("group-defaults.unneeded-time", "1m");
    start();

    for (int step = 0; step < 80; step++) {
      disturb(random, random.nextBoolean() ? one : two);
      run(ofSeconds(30));
    }
    nebius.heal();
    Stream.of(one, two).forEach(id -> nebius.setShortage(id, Shortage.NONE));
    runUntil(cluster.pending::isEmpty, ofHours(1));
    assertThat(cluster.killed).isEmpty();
    cluster.podsByNode.clear();

    runUntil(
        () ->
            Stream.of(one, two)
                .map(nebius::group)
                .allMatch(
                    group ->
                        group.labels().containsKey("nodekeel-alarm")
                            || (group.target() == 0 && group.instances().isEmpty())),
        ofHours(1));
    assertThat(Stream.of(one, two).map(id -> nebius.group(id).labels().get("nodekeel-alarm")))
        .containsOnlyNulls();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("nebius.seeds", 3));
  }

  private void disturb(Random random, String groupId) {
    switch (random.nextInt(10)) {
      case 0, 1 ->
          submit(
              cluster.pending.size() + cluster.podsByNode.size() < 8 ? 1 + random.nextInt(3) : 0);
      case 2, 3, 4 ->
          new TreeMap<>(cluster.podsByNode)
              .keySet().stream()
                  .filter(node -> random.nextInt(3) == 0)
                  .forEach(cluster.podsByNode::remove);
      case 5 ->
          nebius.setShortage(groupId, random.nextInt(3) == 0 ? Shortage.STOCKOUT : Shortage.NONE);
      case 6 -> nebius.inject(CallFault.LOST_REPLY, 1 + random.nextInt(4), Call::isChange);
      case 7 ->
          nebius.inject(
              CallFault.UNAVAILABLE,
              1 + random.nextInt(8),
              List.of(Method.values()).get(random.nextInt(Method.values().length)));
      case 8 -> {
        autoscaler.close();
        rig.clock.advance(ofSeconds(random.nextInt(200)));
        start();
      }
      default -> {}
    }
  }

  @Test
  void aPlanAdoptsNothing() {
    nebius.addGroup(h100("train").autoscaling(0, 4));
    rig.set("groups.train.adopt", true);
    submit(1);
    rig.clock.advance(ofMinutes(1));
    start();

    assertThat(autoscaler.plan().plan().actions()).hasSize(1);
    assertThat(rig.takeChanges()).isEmpty();
  }

  private void start() {
    autoscaler =
        Autoscaler.builder()
            .cluster(cluster)
            .settings(Settings.of(rig.settings))
            .clock(rig.clock)
            .executor(Runnable::run)
            .stateStore(rig.store)
            .listener(decisions::add)
            .build();
  }

  private Pod.Builder pod(String name) {
    return pod(name, Resources.ofMib(64_000, 500_000), GpuRequest.whole(8));
  }

  private Pod.Builder pod(String name, Resources requests, GpuRequest gpus) {
    return Pod.builder("ml/" + name, PodShape.of(requests, gpus)).createdAt(rig.clock.instant());
  }

  private void submit(int pods) {
    IntStream.range(0, pods).forEach(i -> cluster.pending.add(pod("job-" + ++submitted).build()));
  }

  private void finishPodOn(String providerId) {
    cluster.podsByNode.keySet().removeIf(providerId::endsWith);
  }

  private List<Integer> targets(String... groupIds) {
    return Stream.of(groupIds).map(id -> nebius.group(id).target()).toList();
  }

  private void run(Duration time) {
    Instant end = rig.clock.instant().plus(time);
    runUntil(() -> !rig.clock.instant().isBefore(end), time);
  }

  private void runUntil(BooleanSupplier done, Duration limit) {
    for (long seconds = 0; !done.getAsBoolean(); seconds += 5) {
      assertThat(seconds).as("the time taken, after %s", decisions).isLessThan(limit.toSeconds());
      rig.clock.advance(ofSeconds(5));
      cluster.sync();
      autoscaler.step();
    }
  }
}
