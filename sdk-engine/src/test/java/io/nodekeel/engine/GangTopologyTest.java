package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Preferred domains, single nodes, and parts of a gang with domains of their own. */
class GangTopologyTest {
  private static final String RACK = "rack";

  private final World world = new World();

  @Test
  void aPreferredDomainIsBoughtThoughAMixIsCheaper() {
    racks();
    world.pendGang(gang(3).preferredTopologyKeys(List.of(RACK)).build(), 3, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("r2", 3));
  }

  @Test
  void aPreferenceIsWidenedWhenNoSuchDomainIsLargeEnough() {
    racks();
    world.pendGang(gang(5).preferredTopologyKeys(List.of(RACK)).build(), 5, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("r1", 2, "r2", 3));
  }

  @Test
  void nothingIsBoughtForAPreferenceIfTheGangCanStartAlready() {
    racks().forEach(FakeGroup::addNode);
    world.pendGang(gang(2).preferredTopologyKeys(List.of(RACK)).build(), 2, gpus(8));

    assertThat(world.increases()).isEmpty();
  }

  @Test
  void aGangBoundToOneNodeGetsOneThatHoldsItAll() {
    world.group("small", G1).price(1).addNode();
    world.group("large", G8).price(20);
    world.pendGang(gang(4).topologyKeys(List.of(NodeLabels.HOSTNAME)).build(), 4, gpus(1));

    assertThat(world.increases()).isEqualTo(Map.of("large", 1));
    world.runMinutes(2);
    assertThat(world.increases()).isEmpty();
  }

  @Test
  void andNoneIfNoNodeDoes() {
    world.group("a", G4);
    String pod =
        world.pendGang(gang(5).topologyKeys(List.of(NodeLabels.HOSTNAME)).build(), 5, gpus(1));

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(pod), Reason.Code.GANG_DOES_NOT_FIT, "One node of group a");
  }

  @Test
  void eachPartStaysWithinARackOfItsOwnChoosing() {
    racks();
    pendParts(2, 3);

    assertThat(world.increases()).isEqualTo(Map.of("r1", 2, "r2", 3));
  }

  @Test
  void aLargePartIsNotCrowdedOutByASmallOne() {
    world.group("r1", labelled(G8, RACK, "1")).bounds(0, 3).price(1);
    world.group("r2", labelled(G8, RACK, "2")).bounds(0, 1).price(2);
    pendParts(1, 3);

    assertThat(world.increases()).isEqualTo(Map.of("r1", 3, "r2", 1));
  }

  @Test
  void nothingIsBoughtIfOnePartFitsNoRack() {
    racks();
    pendParts(1, 4);

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting("p1"), Reason.Code.GANG_DOES_NOT_FIT, "each of its parts");
  }

  @Test
  void furtherPodsOfAPartJoinThoseThatRun() {
    Gang gang = twoParts(1, 1);
    List<FakeGroup> racks = racks();
    racks.get(0).addNode(pod("prefill-0", gpus(8)).gang(gang, "prefill"));
    racks.get(1).addNode(pod("decode-0", gpus(8)).gang(gang, "decode"));
    world.pend(1, gpus(8), pod -> pod.gang(gang, "decode"));

    assertThat(world.increases()).isEqualTo(Map.of("r2", 1));
  }

  @Test
  void aFabricThatOnlyTheProviderKnowsKeepsAGangTogether() {
    world.group("a", labelled(G8, NodeLabels.GPU_FABRIC, "one")).bounds(0, 2).price(1).addNode(G8);
    world.group("b", labelled(G8, NodeLabels.GPU_FABRIC, "two")).price(2).addNode(G8);
    world.pendGang(Gang.of("train", 3), 3, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("b", 2));
  }

  private List<FakeGroup> racks() {
    return List.of(
        world.group("r1", labelled(G8, RACK, "1")).bounds(0, 2).price(1),
        world.group("r2", labelled(G8, RACK, "2")).bounds(0, 3).price(2));
  }

  private void pendParts(int prefill, int decode) {
    Gang gang = twoParts(prefill, decode);
    world.pend(prefill, gpus(8), pod -> pod.gang(gang, "prefill"));
    world.pend(decode, gpus(8), pod -> pod.gang(gang, "decode"));
  }

  private static Gang twoParts(int prefill, int decode) {
    return Gang.builder("serve")
        .requiredSet("prefill", prefill)
        .requiredSet("decode", decode)
        .part(inOneRack("prefill"))
        .part(inOneRack("decode"))
        .build();
  }

  private static Gang.Part inOneRack(String podSet) {
    return new Gang.Part(ImmutableSet.of(podSet), ImmutableList.of(RACK), ImmutableList.of());
  }

  private static Gang.Builder gang(int minimum) {
    return Gang.builder("train").requiredSet(Gang.DEFAULT_POD_SET, minimum);
  }
}
