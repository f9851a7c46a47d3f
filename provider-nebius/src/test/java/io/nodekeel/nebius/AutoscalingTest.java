package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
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
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.nebius.emulator.VictimOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real engine, on this provider and the emulator. */
class AutoscalingTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final ToyCluster cluster = new ToyCluster(nebius, rig.clock);
  private final List<Decision> decisions = new ArrayList<>();
  private Autoscaler autoscaler;

  @AfterEach
  void stop() {
    autoscaler.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "FAILED_INSTANCES_STAY",
        "OPERATIONS_END_LATE OPERATIONS_ABORT TEMPLATE_IS_REQUIRED"
      })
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
    runUntil(cluster.pending::isEmpty, ofMinutes(4));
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
    return Pod.builder(
            "ml/" + name, PodShape.of(Resources.ofMib(64_000, 500_000), GpuRequest.whole(8)))
        .createdAt(rig.clock.instant());
  }

  private void submit(int pods) {
    IntStream.range(0, pods).forEach(i -> cluster.pending.add(pod("job-" + i).build()));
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
