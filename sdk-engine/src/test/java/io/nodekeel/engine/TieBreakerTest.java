package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.Shapes.spread;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Preference;
import io.nodekeel.api.provider.CapacityType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Preferences and balance, which decide between purchases of about equal cost. */
class TieBreakerTest {
  private static final String ZONE = NodeLabels.ZONE;
  private static final String BALANCE = "scale-up.balance-similar-groups";
  private static final Preference SPREAD =
      Preference.of(1, new NeighborRule.Spread("web", ZONE, 1, 1, NodeSelector.ANY, false));

  private final World world = new World();
  private final FakeGroup a = inZone("a", G4, 10);
  private final FakeGroup b = inZone("b", G4, 10.2);
  private final FakeGroup c = inZone("c", G4, 10.4);

  @Test
  void withoutThemTheCheapestGetsAll() {
    world.pend(6, gpus(4));

    assertThat(world.increases()).isEqualTo(Map.of("a", 6));
  }

  @Test
  void balancingFillsTheEmptiestZonesFirst() {
    world.set(BALANCE, true);
    busy(a, 3);
    busy(b, 1);
    world.pend(5, gpus(4));

    world.step();

    assertThat(List.of(a.target, b.target, c.target)).containsExactly(3, 3, 3);
    assertThat(world.decisions(Decision.Kind.GROW))
        .hasSize(2)
        .allMatch(grow -> grow.reason().message().contains("balanced across zones"));
  }

  @Test
  void itIsZonesThatAreBalancedAndThenTheirGroups() {
    world.set(BALANCE, true).group("a2", a.shape).price(10);
    world.pend(6, gpus(4));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1, "a2", 1, "b", 2, "c", 2));
  }

  static Stream<Consumer<TieBreakerTest>> differences() {
    return Stream.of(
        test -> test.c.price(10.6),
        test -> test.c.bounds(0, 0),
        test -> test.c.with(state -> state.capacityHint(0)),
        test -> test.c.with(state -> state.capacityType(CapacityType.SPOT)),
        test -> test.world.set("groups.c.priority", -1),
        test -> test.world.set("groups.c.template.cpus", 40),
        test -> test.world.set("groups.c.template.labels", NodeLabels.GPU_MODEL + "=L4"),
        test -> test.world.set("groups.c.template.taints", "team=x:NoSchedule"));
  }

  @ParameterizedTest
  @MethodSource("differences")
  void aGroupThatDiffersIsLeftOut(Consumer<TieBreakerTest> difference) {
    world.set(BALANCE, true).pend(6, gpus(4));
    difference.accept(this);

    assertThat(world.increases()).isEqualTo(Map.of("a", 3, "b", 3));
  }

  @Test
  void noChoiceTakesTheNodeThatAnotherPodDependsOn() {
    c.bounds(0, 1);
    world.pend(2, gpus(4), pod -> pod.preferences(List.of(zone(50, "c"))));
    world.pend(1, selecting(gpus(3), ZONE, "c"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2, "c", 1));
  }

  @Test
  void aGangGoesWholeToTheEmptiestZone() {
    world.set(BALANCE, true);
    busy(a, 1);
    busy(c, 1);
    world.pendGang(Gang.of("train", 3), 3, gpus(4));
    assertThat(world.increases()).isEqualTo(Map.of("b", 3));

    world.cluster.pending.clear();
    world.pendGang(
        Gang.builder("loose").requiredSet(Gang.DEFAULT_POD_SET, 3).topologyKeys(List.of()).build(),
        3,
        gpus(4));
    assertThat(world.increases()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"10.4, c", "10.6, b"})
  void nodeAffinityDecidesByWeightWhileTheCostIsAboutEqual(double price, String group) {
    c.price(price);
    world.set(BALANCE, true);
    List<UnaryOperator<Pod.Builder>> kinds =
        List.of(
            pod -> pod,
            pod -> pod.gang(Gang.of("train", 3)),
            pod -> pod.shape(spread(gpus(4), "web", NodeLabels.HOSTNAME, 1)));
    for (UnaryOperator<Pod.Builder> kind : kinds) {
      world.cluster.pending.clear();
      world.pend(
          3, gpus(4), pod -> kind.apply(pod).preferences(List.of(zone(10, "b"), zone(20, "c"))));

      assertThat(world.increases()).isEqualTo(Map.of(group, 3));
      assertThat(world.plan().actions().get(0).reason().message()).contains("The pods prefer");
    }
  }

  @Test
  void aPodThatOthersFollowGetsWhatItPrefers() {
    world.pend(1, gpus(1).withTags(Set.of("cache")), pod -> pod.preferences(List.of(zone(1, "c"))));
    world.pend(
        1, gpus(1).withNeighborRules(List.of(new NeighborRule.Near("cache", NodeLabels.HOSTNAME))));

    assertThat(world.increases()).isEqualTo(Map.of("c", 1));
  }

  @Test
  void podsOfOneShapeShareNodesWithThoseThatPreferTheSame() {
    for (int i = 0; i < 4; i++) {
      world.pend(1, gpus(1), pod -> pod.preferences(List.of(zone(1, "b"))));
      world.pend(1, gpus(1), pod -> pod.preferences(List.of(zone(1, "c"))));
    }

    assertThat(world.increases()).isEqualTo(Map.of("b", 1, "c", 1));
  }

  @ParameterizedTest
  @CsvSource({"1, 2.55, 8", "8, 20.4, 1"})
  void thePreferredNodesMayBeOfAnotherSize(int gpus, double price, int nodes) {
    inZone("d", gpus == 1 ? G1 : G8, price);
    world.pend(8, gpus(1), pod -> pod.preferences(List.of(zone(1, "d"))));

    assertThat(world.increases()).isEqualTo(Map.of("d", nodes));
  }

  @Test
  void affinityFollowsARunningPod() {
    c.addNode(pod("db", gpus(4)).preferenceTags(Set.of("db")));
    world.pend(
        2,
        gpus(4),
        pod -> pod.preferences(List.of(Preference.of(1, new NeighborRule.Near("db", ZONE)))));

    assertThat(world.increases()).isEqualTo(Map.of("c", 2));
  }

  static Stream<Preference> waysToKeepApart() {
    return Stream.of(SPREAD, Preference.of(1, new NeighborRule.Apart("web", ZONE)));
  }

  @ParameterizedTest
  @MethodSource("waysToKeepApart")
  void replicasAreSpreadCountingThoseThatRunAndThoseThatArePlanned(Preference preference) {
    a.addNode(web(pod("w1", gpus(2)), preference), web(pod("w2", gpus(2)), preference));
    world.pend(1, gpus(4), pod -> web(pod, preference).priority(1));
    world.pend(3, gpus(4), pod -> web(pod, preference));

    assertThat(world.increases()).isEqualTo(Map.of("b", 2, "c", 2));
  }

  @Test
  void antiAffinityByHostGetsSmallNodesIfTheyCostAboutTheSame() {
    inZone("small", G1, 2.6);
    world.pend(4, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("a", 1));

    world.cluster.pending.replaceAll(
        pod ->
            web(
                    pod.toBuilder(),
                    Preference.of(1, new NeighborRule.Apart("web", NodeLabels.HOSTNAME)))
                .build());
    assertThat(world.increases()).isEqualTo(Map.of("small", 4));
  }

  @Test
  void aMovedPodDoesNotCountAgainstItsOwnZone() {
    inZone("big", G8, 40).addNode(web(pod("moved", gpus(4)), SPREAD));
    FakeGroup sameZone = world.group("same-zone", labelled(G4, ZONE, "big")).price(10.4);
    Stream.of(a, b, c)
        .forEach(group -> group.addNode(web(pod("in-" + group.id(), gpus(4)), SPREAD)));

    world.runMinutes(65);

    assertThat(sameZone.target).isEqualTo(1);
  }

  @Test
  void aSavingDoesNotUndoTheChoice() {
    c.price(10.5).addNode(pod("x", gpus(4)));

    world.runMinutes(60 * 48);

    assertThat(world.decisions(Decision.Kind.GROW)).isEmpty();
  }

  private FakeGroup inZone(String zone, NodeShape shape, double price) {
    return world.group(zone, labelled(shape, ZONE, zone)).price(price);
  }

  private static void busy(FakeGroup group, int nodes) {
    IntStream.range(0, nodes).forEach(i -> group.addNode(pod(group.id() + i, gpus(4))));
  }

  private static Pod.Builder web(Pod.Builder pod, Preference preference) {
    return pod.preferenceTags(Set.of("web")).preferences(List.of(preference));
  }

  private static Preference zone(int weight, String zone) {
    return Preference.of(weight, NodeSelector.allOf(List.of(LabelRequirement.in(ZONE, zone))));
  }
}
