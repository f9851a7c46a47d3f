package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.DomainCheck;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Gangs whose scheduler refuses pods that fit. */
class GangRefusalsTest {
  private static final List<String> LEVELS = List.of("block", "rack", NodeLabels.HOSTNAME);
  private static final NodeSelector IN_TOPOLOGY =
      NodeSelector.allOf(
          List.of(
              new LabelRequirement("rack", LabelRequirement.Operator.EXISTS, ImmutableSet.of())));

  private final World world = new World().set("scale-down.headroom", false);

  @Test
  void mixedSizesGetRoomForTheLargestUntilTheyStart() {
    FakeGroup group = world.group("a", in(G8, "b1", "r1"));
    List<String> own = List.of(group.addNode(), group.addNode());
    Gang gang = gang(10, 2, false);
    String member = world.pendGang(gang, 2, gpus(4));
    world.pendGang(gang, 8, gpus(1));

    // Longer than a pod that seems to fit is believed, and than surplus growth is kept.
    world.runMinutes(12);
    assertThat(group.resizes).extracting(Resize::to).containsExactly(5);
    assertThat(group.deletions).isEmpty();
    assertReason(
        world.whyWaiting(member), Reason.Code.NODE_ON_ITS_WAY, "10 pods as the largest (4 GPUs");

    List<String> spare = List.of(group.addNode(), group.addNode(), group.addNode());
    world.runSeconds(30);
    assertReason(world.whyWaiting(member), Reason.Code.FITS_EXISTING_NODE);
    spare.forEach(
        node ->
            assertReason(
                world.whyKept(node), Reason.Code.ROOM_NEEDED, "more nodes to start than to run"));

    world.cluster.pending.clear();
    own.forEach(node -> world.cluster.bind(node, pod("on-" + node, gpus(8)).gang(gang)));
    world.runMinutes(12);
    assertThat(group.instances).containsOnlyKeys(own);
  }

  @Test
  void moreThanAFewFurtherNodesAreNotBought() {
    world.group("a", in(G8, "b1", "r1")).bounds(0, 100);
    Gang gang = gang(9, 0, true);
    String member = world.pendGang(gang, 1, gpus(8));
    world.pendGang(gang, 8, gpus(1));

    assertThat(world.increases()).isEmpty();
    assertReason(
        world.whyWaiting(member), Reason.Code.SCHEDULER_REFUSES, "more than 4 nodes", "subgroups");
  }

  @Test
  void aDearerDomainIsTakenIfOnlyItHasRoomForTheCount() {
    world.group("small", in(G8, "b1", "r1")).price(10).bounds(0, 2);
    world.group("large", in(G8, "b1", "r2")).price(20);
    Gang gang = gang(3, 2, false);
    world.pendGang(gang, 1, gpus(8));
    world.pendGang(gang, 2, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("large", 3));
  }

  @Test
  void aLauncherWithoutGpusIsNotCountedAsAWorker() {
    world.group("a", in(G8, "b1", "r1"));
    Gang gang = gang(3, 2, false);
    world.pendGang(gang, 2, gpus(8));
    world.pendGang(gang, 1, cpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void aRequiredBlockNeedsANodeOutsideTheOneRack() {
    world.group("a", in(G8, "b1", "r1")).price(20);
    world.group("outside", C16).price(0.1);
    String member = world.pendGang(gang(2, 1, false), 2, gpus(8));
    assertThat(world.increases()).isEmpty();
    assertReason(
        world.whyWaiting(member),
        Reason.Code.SCHEDULER_REFUSES,
        "share one rack",
        "Name block as the preferred level");

    FakeGroup other = world.group("other", in(C16, "b2", "r1")).price(1);
    world.crash();
    assertThat(world.increases()).isEqualTo(Map.of("a", 2, "other", 1));

    other.addNode(pod("busy", cpus(15)));
    world.crash();
    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void aRequiredRackNeedsASecondNodeUnlessALevelIsPreferred() {
    world.group("a", in(G8, "b1", "r1"));
    world.pendGang(gang(1, 2, false), 1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("a", 2));

    world.cluster.pending.clear();
    world.pendGang(gang(1, 2, true), 1, gpus(1));
    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void anElasticPodIsCheckedToo() {
    Gang gang = gang(1, 2, false);
    world.group("a", in(G8, "b1", "r1")).addNode(pod("running", gpus(1)).gang(gang));
    world.pendGang(gang, 1, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aPartSeesOnlyTheNodesOfItsGangsDomain() {
    world.group("a", in(G8, "b1", "r1")).price(10);
    world.group("far", in(C16, "b2", "r1")).price(1).addNode(pod("busy", cpus(15)));
    Set<String> sets = Set.of(Gang.DEFAULT_POD_SET);
    Gang gang =
        Gang.builder("train")
            .requiredSet(Gang.DEFAULT_POD_SET, 2)
            .topologyKeys(List.of("block"))
            .part(
                new Gang.Part(
                    ImmutableSet.copyOf(sets),
                    ImmutableList.of("block", "rack"),
                    ImmutableList.of()))
            .domainCheck(new DomainCheck(sets, IN_TOPOLOGY, LEVELS, 1, false))
            .domainCheck(new DomainCheck(sets, IN_TOPOLOGY, LEVELS, 2, false))
            .build();
    world.pendGang(gang, 2, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void elasticPodsBehindOneThatCannotStartGetNoNode() {
    world.group("a", G1);
    Gang gang = ordered("p4", "p3", "p1", "p2");
    world.pendGang(gang, 1, gpus(8));
    world.pendGang(gang, 3, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
    assertReason(world.whyWaiting("p1"), Reason.Code.NO_GROUP_FITS);
    assertReason(world.whyWaiting("p2"), Reason.Code.SCHEDULER_REFUSES, "only after pod p1");
  }

  @Test
  void thoseBehindItTakeNoQuota() {
    world.group("a", G1);
    world.cluster.queues.add(
        Queue.named("q")
            .withLimit(new Quota(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, 2)));
    Gang gang = ordered("p1", "p2", "p3");
    for (int gpus : new int[] {1, 8, 1}) {
      world.pend(1, gpus(gpus), pod -> pod.gang(gang).queue("q").priority(1));
    }
    String later = world.pend(1, gpus(1), pod -> pod.queue("q"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
    assertReason(world.whyWaiting(later), Reason.Code.NODE_ON_ITS_WAY);
  }

  private static Gang ordered(String... podIds) {
    return Gang.builder("elastic")
        .requiredSet(Gang.DEFAULT_POD_SET, 1)
        .podOrder(List.of(podIds))
        .build();
  }

  private static Gang gang(int minimum, int requiredLevels, boolean prefers) {
    return Gang.builder("train")
        .requiredSet(Gang.DEFAULT_POD_SET, minimum)
        .topologyKeys(LEVELS.subList(0, requiredLevels))
        .domainCheck(
            new DomainCheck(
                Set.of(Gang.DEFAULT_POD_SET), IN_TOPOLOGY, LEVELS, requiredLevels, prefers))
        .build();
  }

  private static NodeShape in(NodeShape shape, String block, String rack) {
    return labelled(labelled(shape, "block", block), "rack", rack);
  }
}
