package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Host ports, pod affinity, anti-affinity and spread, in buying nodes and in giving them back. */
class NeighborRulesTest {
  private static final String HOST = NodeLabels.HOSTNAME;
  private static final String ZONE = NodeLabels.ZONE;

  private final World world = new World();

  @ParameterizedTest
  @CsvSource({
    "0.0.0.0, 10.0.0.1, TCP, 2",
    "10.0.0.2, 10.0.0.1, TCP, 1",
    "0.0.0.0, 0.0.0.0, UDP, 1"
  })
  void podsShareANodeUnlessTheirHostPortsConflict(
      String first, String second, String protocol, int nodes) {
    world.group("a", C16);
    world.pend(1, cpus(1).withHostPorts(List.of(new HostPort("TCP", first, 80))));
    world.pend(1, cpus(1).withHostPorts(List.of(new HostPort(protocol, second, 80))));

    assertThat(world.increases()).isEqualTo(Map.of("a", nodes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "classic"})
  void podsThatAvoidEachOtherGetANodeEach(String policy) {
    world.set("policy", policy).group("a", C16);
    world.pend(5, ruled("db", new NeighborRule.Apart("db", HOST)));

    assertThat(world.increases()).isEqualTo(Map.of("a", 5));
  }

  @Test
  void suchPodsGetSmallNodesWhichOtherPodsFill() {
    world.group("large", node(64, 256, 0)).price(3);
    world.group("small", C16).price(1);
    world.pend(4, ruled("db", new NeighborRule.Apart("db", HOST)));
    world.pend(4, cpus(15));

    assertThat(world.increases()).isEqualTo(Map.of("small", 4));
  }

  @Test
  void antiAffinityByZoneBuysOneNodeInEachAndExplainsTheRest() {
    zones("a", "b");
    world.pend(3, ruled("db", new NeighborRule.Apart("db", ZONE)));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1, "b", 1));
    assertReason(world.whyWaiting("p3"), Reason.Code.NEIGHBOR_RULE, "anti-affinity to db", ZONE);
  }

  @Test
  void aRunningPodsAntiAffinityKeepsNewcomersAway() {
    zones("a", "b")
        .get(0)
        .addNode(pod("hermit", ruled("hermit", new NeighborRule.Apart("web", ZONE))));
    world.pend(1, tagged("web"));

    assertThat(world.increases()).isEqualTo(Map.of("b", 1));
  }

  @Test
  void affinityBuysInTheZoneOfItsPeerThoughItIsDearer() {
    zones("a", "b").get(1).addNode(pod("cache", cpus(16).withTags(Set.of("cache"))));
    world.pend(1, ruled("web", new NeighborRule.Near("cache", ZONE)));

    assertThat(world.increases()).isEqualTo(Map.of("b", 1));
  }

  @Test
  void nothingIsBoughtForAffinityToAFullNodeOrToNobody() {
    zones("a").get(0).addNode(pod("cache", cpus(16).withTags(Set.of("cache"))));
    String toFull = world.pend(1, ruled("web", new NeighborRule.Near("cache", HOST)));
    String toNobody = world.pend(1, ruled("web", new NeighborRule.Near("queue", ZONE)));

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(toFull), Reason.Code.NEIGHBOR_RULE, "affinity to cache");
    assertReason(world.whyWaiting(toNobody), Reason.Code.NEIGHBOR_RULE, "affinity to queue");
  }

  @Test
  void theFirstOfPodsThatSeekEachOtherFixesTheZone() {
    zones("a", "b").get(0).bounds(0, 1);
    world.pend(20, ruled("mpi", new NeighborRule.Near("mpi", ZONE)));

    assertThat(world.increases()).hasSize(1);
  }

  @Test
  void aPodFollowsOneThatIsPendingToo() {
    zones("a");
    world.pend(1, ruled("web", new NeighborRule.Near("cache", HOST)));
    world.pend(1, tagged("cache"));

    assertThat(world.plan().assignments())
        .extracting(Assignment::target)
        .containsOnly(new Assignment.NewNode("a", 0))
        .hasSize(2);
  }

  @Test
  void spreadStopsAtTheSkewWhenAZoneCannotGrow() {
    List<FakeGroup> zones = zones("a", "b");
    zones.get(0).addNode(pod("x", cpus(16)));
    zones.get(1).bounds(0, 1).addNode(pod("y", cpus(16)));
    world.pend(6, Shapes.spread(cpus(16), "web", ZONE, 2));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
    assertReason(world.whyWaiting("p6"), Reason.Code.GROUP_MAXIMUM, "Group b", "spread of web");
  }

  @Test
  void aMinimumOfDomainsOpensZonesFromZero() {
    zones("a", "b", "c");
    world.pend(
        6, ruled("web", new NeighborRule.Spread("web", ZONE, 1, 3, NodeSelector.ANY, false)));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1, "b", 1, "c", 1));
  }

  @Test
  void nothingMoreIsBoughtWhileTheNodesBoot() {
    List<FakeGroup> zones = zones("a", "b");
    zones.forEach(group -> group.addNode(pod("in-" + group.id(), cpus(16))));
    world.pend(9, Shapes.spread(cpus(8), "web", ZONE, 1));
    world.pend(3, ruled("db", new NeighborRule.Apart("db", HOST)));

    world.runMinutes(2);
    world.crash();
    world.runMinutes(2);

    assertThat(zones).allSatisfy(group -> assertThat(group.resizes).hasSize(1));
    assertThat(world.plan().assignments()).hasSize(12);
  }

  @Test
  void aNodeStaysIfItsPodMayNotJoinTheOthers() {
    FakeGroup group = zones("a").get(0);
    PodShape db = ruled("db", new NeighborRule.Apart("db", HOST));
    String node = group.addNode(pod("db-0", db));
    group.addNode(pod("db-1", db));

    assertReason(world.whyKept(node), Reason.Code.NO_ROOM_ELSEWHERE);
  }

  @Test
  void aMovingPodIsNotInItsOwnWay() {
    FakeGroup group = zones("a").get(0);
    String node = group.addNode(pod("db-0", ruled("db", new NeighborRule.Apart("db", ZONE))));
    group.addNode(pod("busy", cpus(14)));

    assertReason(world.whyKept(node), Reason.Code.UNNEEDED_TOO_BRIEFLY);
  }

  /** Groups named for their zones, each dearer than the last. */
  private List<FakeGroup> zones(String... names) {
    return IntStream.range(0, names.length)
        .mapToObj(i -> world.group(names[i], labelled(C16, ZONE, names[i])).price(1 + i))
        .toList();
  }

  private static PodShape tagged(String tag) {
    return cpus(1).withTags(Set.of(tag));
  }

  private static PodShape ruled(String tag, NeighborRule rule) {
    return tagged(tag).withNeighborRules(List.of(rule));
  }
}
