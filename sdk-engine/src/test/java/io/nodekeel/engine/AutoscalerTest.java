package io.nodekeel.engine;

import static com.google.common.base.Preconditions.checkState;
import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Placement;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.config.EngineSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AutoscalerTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);

  @Test
  void aPlanChangesNothing() throws IOException {
    world.store = spy(StateStore.class);
    world.set("group-defaults.unneeded-time", "1m").group("idle", G1).addNode();
    world.pend(1, cpus(16));

    for (int i = 0; i < 3; i++) {
      assertThat(world.plan().actions()).singleElement().isInstanceOf(Action.Grow.class);
      world.now = world.now.plusSeconds(50);
    }

    assertThat(group.resizes).isEmpty();
    assertThat(world.cluster.writes).isEmpty();
    assertThat(world.decisions).isEmpty();
    verify(world.store, never()).compareAndSet(any(), any(), any());
    assertThat(group.advances).isZero();

    world.step();
    assertThat(group.advances).isPositive();
  }

  @Test
  void aPlanDiscardsThePolicysMemoryAndAStepKeepsIt() {
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .memory(context.memory(Integer.class).orElse(0) + 1)
                .revisitAt(context.now())
                .build();

    world.plan();
    world.step();
    world.plan();

    assertThat(world.step().plan().memory()).contains(2);
  }

  @Test
  void aPolicyCanUseOurPlacementRoutine() {
    String node = group.bounds(0, 2).addNode(pod("running", cpus(10)));
    world.pend(3, cpus(8));
    List<Object> seen = new ArrayList<>();
    world.policy =
        (snapshot, context) -> {
          Placement placement = context.newPlacement();
          List<Pod> pods = snapshot.cluster().pendingPods();
          seen.add(placement.removeNode(node));
          seen.add(
              placement.allOrNothing(
                  () ->
                      placement.addNode("a")
                          && pods.stream().allMatch(pod -> placement.place(pod).isPresent())));
          seen.add(placement.addNode("a"));
          seen.add(placement.addNode("a"));
          seen.add(placement.removeNode(node));
          seen.add(placement.place(pods.get(0)).isPresent());
          return ScalingPlan.EMPTY;
        };

    world.plan();

    assertThat(seen).containsExactly(false, false, true, false, true, false);
  }

  @Test
  void nothingHappensUntilTheClusterIsSynced() {
    group.bounds(0, 10).addInstance();
    world.cluster.synced = false;

    assertThat(world.runMinutes(30).skipped()).isPresent();
    assertThat(group.deletions).isEmpty();
  }

  @Test
  void aPolicyThatThrowsIsReportedOnceAndAskedAgain() {
    ScalingPolicy sound = Policies.create(Policies.DEFAULT, Settings.EMPTY);
    world.policy =
        (snapshot, context) -> {
          checkState(context.now().isAfter(World.START.plusSeconds(55)), "not today");
          return sound.plan(snapshot, context);
        };
    world.pend(1, cpus(1));

    world.runMinutes(1);

    assertThat(world.decisions(Decision.Kind.FAILURE))
        .singleElement()
        .asString()
        .contains("not today");
    assertThat(group.target).isEqualTo(1);
  }

  @Test
  void aListenerThatThrowsDisturbsNobodyAndReasonsAreToldOnce() {
    AutoscalerListener broken = mock(AutoscalerListener.class);
    doThrow(new IllegalStateException()).when(broken).onDecision(any());
    List<Decision> heard = new ArrayList<>();
    group.addNode(pod("busy", cpus(16)));
    world.pend(1, cpus(1));

    try (Autoscaler autoscaler = world.builder().listener(broken).listener(heard::add).build()) {
      autoscaler.step();
      autoscaler.step();
    }

    assertThat(heard)
        .extracting(Decision::kind, Decision::subject)
        .containsExactly(
            tuple(Decision.Kind.GROW, "a"),
            tuple(Decision.Kind.POD_WAITS, "p1"),
            tuple(Decision.Kind.NODE_STAYS, "a-1"),
            tuple(Decision.Kind.FAILURE, "listener"));
    verify(broken, times(4)).onDecision(any());
  }

  @Test
  void groupsAreKeptWhileTheyCannotBeListedAndDroppedWhenTheyGo() throws CloudException {
    CloudProvider provider = mock(CloudProvider.class);
    when(provider.nodeGroups())
        .thenReturn(List.of(group))
        .thenThrow(new CloudException(CloudError.Kind.TRANSIENT, "down"))
        .thenReturn(List.of());
    List<Integer> sizes = new ArrayList<>();

    try (Autoscaler autoscaler = world.builder().provider(provider).build()) {
      for (int i = 0; i < 3; i++) {
        sizes.add(autoscaler.step().snapshot().groups().size());
        world.now = world.now.plusSeconds(60);
      }
    }

    assertThat(sizes).containsExactly(1, 1, 0);
    verify(provider, never()).close();
  }

  @Test
  void settingsForAGroupThatDoesNotExistAreReported() {
    world.set("groups.b.priority", 1).step();

    assertThat(world.decisions(Decision.Kind.FAILURE))
        .singleElement()
        .asString()
        .contains("no node group 'b'; did you mean 'a'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "limits.max-gpu|8|did you mean 'limits.max-gpus'?",
        "policy|clasic|setting 'policy' must be default, classic or classic-price",
        "group-defaults.disruption-budget|120%|a number of nodes or a percentage",
        "cloud.stale-after|30s|settings map: setting 'cloud.stale-after' must be longer than 'cloud.refresh-interval' (1m by default)"
      })
  void badSettingsFailTheBuild(String key, String value, String message) {
    assertThatThrownBy(() -> world.set(key, value).autoscaler())
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @Test
  void closeIsFinalAndIdempotent() {
    Autoscaler autoscaler = world.autoscaler();
    autoscaler.close();
    autoscaler.close();

    assertThatThrownBy(autoscaler::step).hasMessageContaining("closed");
    assertThatThrownBy(autoscaler::start).hasMessageContaining("closed");
  }

  @Test
  void everySettingIsInTheManualWithItsDefault() throws IOException {
    List<String> manual =
        Files.readAllLines(
            Path.of(System.getProperty("nodekeel.root"), "docs", "configuration.md"));

    assertThat(EngineSettings.ALL)
        .allSatisfy(
            setting -> {
              String key = setting.key().replaceFirst("^(group-defaults|groups\\.\\*)\\.", "");
              assertThat(manual)
                  .as(key)
                  .anyMatch(
                      line ->
                          line.startsWith(
                              "| `"
                                  + key
                                  + "` | "
                                  + setting
                                      .defaultText()
                                      .map(text -> "`" + text + "`")
                                      .orElse("")));
            });
  }
}
