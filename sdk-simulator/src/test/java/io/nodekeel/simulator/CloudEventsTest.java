package io.nodekeel.simulator;

import static io.nodekeel.simulator.ReplayEvent.Kind.BIND;
import static io.nodekeel.simulator.ReplayEvent.Kind.FINISH;
import static io.nodekeel.simulator.ReplayEvent.Kind.INTERRUPT;
import static io.nodekeel.simulator.ReplayEvent.Kind.NOTICE;
import static io.nodekeel.simulator.ReplayEvent.Kind.OUTDATED;
import static io.nodekeel.simulator.ReplayEvent.Kind.PREEMPT;
import static io.nodekeel.simulator.ReplayEvent.Kind.READY;
import static io.nodekeel.simulator.ReplayEvent.Kind.REMOVE;
import static io.nodekeel.simulator.ReplayEvent.Kind.RESTART;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.simulator.internal.cloud.SimulatedProviderFactory;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Image changes, preemptions and maintenance, in the provider and in a replay. */
class CloudEventsTest {
  private static final GroupSpec PLAIN = Workloads.group("a", 1, 1);
  private static final GroupSpec SPOT =
      new GroupSpec(
          "a", PLAIN.shape(), 0, 10, PLAIN.pricePerHour(), PLAIN.boot(), CapacityType.SPOT);

  private final VirtualTime time = new VirtualTime();
  private final List<ReplayEvent> events = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void anImageChangeOutdatesTheMachinesThatWereThereInEveryProcess() throws Exception {
    String change = "a image 2030-01-01T00:10:00Z";
    NodeGroup group = provider(change, "a-1");
    assertThat(outdated(group)).isEmpty();
    time.runUntil(VirtualTime.START.plusSeconds(601));
    group.grow(Resize.of(1, 2, "key"));
    assertThat(outdated(group)).containsExactly("simulated://a-1");

    time.runUntil(VirtualTime.START.plusSeconds(900));
    NodeGroup restarted = provider(change, "a-1@2030-01-01T00:00:00Z, a-2@2030-01-01T00:11:00Z");

    assertThat(restarted.refresh().targetSize()).isEqualTo(2);
    assertThat(outdated(restarted)).containsExactly("simulated://a-1");
  }

  @Test
  void aLaterProcessDoesNotRepeatAPreemption() throws Exception {
    time.runUntil(VirtualTime.START.plusSeconds(900));

    NodeGroup group = provider("a preemption 2030-01-01T00:10:00Z", "a-1@2030-01-01T00:00:00Z");

    assertThat(group.refresh().instances())
        .extracting(Instance::state)
        .containsExactly(Instance.State.RUNNING);
  }

  @Test
  void aRecurringPreemptionTakesTheOldestThatHaveNoNotice() throws Exception {
    NodeGroup group =
        provider("a preemption 100 nodes=2 notice=120 every=60 times=2", "a-1, a-2, a-3, a-4, a-5");

    time.runUntil(VirtualTime.START.plusSeconds(250));

    assertThat(group.refresh().instances())
        .map(
            instance ->
                instance.isPreempted()
                    ? "preempted"
                    : instance.notice().map(notice -> notice.deadline().toString()).orElse("runs"))
        .containsExactly(
            "preempted", "preempted", "2030-01-01T00:04:40Z", "2030-01-01T00:04:40Z", "runs");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a",
        "a image",
        "a flood 5",
        "a image -5",
        "a image 1.5",
        "a image tomorrow",
        "a image 2030-13-01T00:00:00Z",
        "a image +999999999-01-01T00:00:00Z",
        "a image 5 nodes=1",
        "a preemption 5 nodes=0",
        "a preemption 5 node=1",
        "a preemption 5 nodes=1 nodes=2",
        "a preemption 5 every=60",
        "a preemption 5 every=0 times=2",
        "a preemption 5 every=1 times=100001",
        "a maintenance 5 notice=2m"
      })
  void aMalformedEventIsRefusedWithItsForm(String event) {
    assertThatThrownBy(() -> replay(SPOT, event))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("provider.events", "GROUP KIND TIME");
  }

  @Test
  void anEventThatCannotHappenIsRefused() {
    assertThatThrownBy(() -> replay(PLAIN, "b image 5"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("no node group 'b'");
    assertThatThrownBy(() -> replay(PLAIN, "a preemption 5"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("not spot");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPreemptionEndsTheBillAndOnlyAMovableJobKeepsItsProgress(boolean movable) {
    ReplayReport report = replay(SPOT, "a preemption 1000", job(1, movable));

    assertThat(events.stream().filter(event -> event.node().equals("a-1")).skip(3))
        .allMatch(event -> event.time().toSeconds() == 1000)
        .extracting(ReplayEvent::kind)
        .containsExactly(PREEMPT, INTERRUPT, REMOVE);
    List<Long> binds = secondsOf(BIND);
    assertThat(secondsOf(FINISH))
        .containsExactly(binds.get(1) + 7200 - (movable ? 1000 - binds.get(0) : 0));
    assertThat(List.of(report.count(INTERRUPT), report.evictions(), report.nodesLeft()))
        .containsExactly(1, 0, 0);
  }

  @Test
  void aGangIsInterruptedWhole() {
    ReplayReport report = replay(PLAIN, "a maintenance 1000 nodes=1", job(3, false));

    assertThat(secondsOf(INTERRUPT)).containsExactly(1000L, 1000L, 1000L);
    assertThat(report.count(RESTART)).isOne();
    assertThat(report.finishedPods()).isEqualTo(3);
  }

  @Test
  void aNodeThatIsNotReplacedInTimeRestartsAndTakesPodsAgain() {
    GroupSpec fixed =
        new GroupSpec(
            "a", PLAIN.shape(), 1, 1, PLAIN.pricePerHour(), PLAIN.boot(), CapacityType.RESERVED);

    ReplayReport report = replay(fixed, "a maintenance 1000 notice=600", job(1, false));

    assertThat(secondsOf(NOTICE)).containsExactly(1000L);
    assertThat(secondsOf(RESTART)).containsExactly(1600L);
    assertThat(secondsOf(READY)).containsExactly(180L, 1780L);
    assertThat(report.finishedPods()).isOne();
    assertThat(report.nodesBought()).isOne();
  }

  @Test
  void anOutdatedNodeCountsUntilItGoesAndThePageShowsIt() {
    ReplayReport report = replay(PLAIN, "a image 3600", job(1, true));

    assertThat(secondsOf(OUTDATED)).containsExactly(3600L);
    assertThat(report.outdatedNodeHours())
        .isCloseTo((secondsOf(REMOVE).get(0) - 3600) / 3600.0, within(0.001));
    assertThat(ReplayPage.titled("t").add("default", report).toHtml())
        .contains("Outdated nodes, over time")
        .doesNotContain("interrupted so far");
    assertThat(ReplayPage.titled("t").add("default", replay(PLAIN, "", job(1, true))).toHtml())
        .doesNotContain("What the cloud did");
  }

  @Test
  void aRollMovesAPodOnceAndEndsAProtectedOneOnlyAtItsDeadline() {
    Job movable = Workloads.job("movable", 0, 20_000, 1, 1, GpuRequest.whole(1), true);
    Settings rolling =
        Settings.of(
            Map.of(
                "provider.events",
                "a image 1000",
                "group-defaults.rotation.drift",
                true,
                "group-defaults.rotation.deadline",
                "1h"));

    ReplayReport report =
        Replay.of(Workloads.of(List.of(PLAIN), movable, job(1, false)))
            .settings(rolling)
            .onEvent(events::add)
            .run();

    assertThat(secondsOf(ReplayEvent.Kind.EVICT))
        .singleElement()
        .matches(second -> second > 1000 && second < 1500);
    assertThat(secondsOf(INTERRUPT))
        .singleElement()
        .matches(second -> second > 4600 && second < 5100);
    assertThat(report.finishedPods()).isEqualTo(2);
  }

  @Test
  void aSpotNoticeMovesAPodBeforeItsMachineIsTaken() {
    ReplayReport report = replay(SPOT, "a preemption 1000 notice=120", job(1, true));

    assertThat(List.of(report.evictions(), report.count(INTERRUPT), report.finishedPods()))
        .containsExactly(1, 0, 1);
  }

  private static Job job(int replicas, boolean movable) {
    return Workloads.job("job", 0, 7200, replicas, 1, GpuRequest.whole(1), movable);
  }

  private ReplayReport replay(GroupSpec group, String event, Job... jobs) {
    return Replay.of(Workloads.of(List.of(group), jobs))
        .settings(Settings.of(Map.of("provider.events", event)))
        .onEvent(events::add)
        .run();
  }

  private List<Long> secondsOf(ReplayEvent.Kind kind) {
    return events.stream()
        .filter(event -> event.kind() == kind)
        .map(event -> event.time().toSeconds())
        .toList();
  }

  private NodeGroup provider(String event, String machines) throws IOException, CloudException {
    Path file =
        Files.writeString(
            folder.resolve("groups.csv"),
            """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s,capacity_type
        a,8000,1024,1,T4,110,0,9,2,60,spot
        """);
    Settings settings =
        Settings.of(Map.of("groups-file", file, "events", event, "machines", machines));
    return new SimulatedProviderFactory()
        .create(ProviderContext.of(settings, time, Runnable::run, StateStore.inMemory()))
        .nodeGroups()
        .get(0);
  }

  private static List<String> outdated(NodeGroup group) throws CloudException {
    return group.refresh().instances().stream()
        .filter(instance -> instance.drift().isPresent())
        .map(Instance::providerId)
        .toList();
  }
}
