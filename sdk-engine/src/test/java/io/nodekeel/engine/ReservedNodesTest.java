package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that sit in a reservation, in a group that is otherwise on demand. */
class ReservedNodesTest {
  private final World world = new World();
  private final FakeGroup big = world.group("big", G8).price(16);

  @Test
  void oneIsNotReplacedByACheaperNode() {
    FakeGroup small = world.group("small", G1).price(3);
    String node = reserved(big.addNode(pod("x", gpus(1))));

    world.runMinutes(150);

    assertThat(small.resizes).isEmpty();
    assertReason(world.whyKept(node), Reason.Code.PAID_FOR, "would save nothing");
  }

  @Test
  void ofTwoThatCouldShareItIsTheOtherThatIsDrainedThoughItIsFuller() {
    String paid = reserved(big.addNode(pod("x", gpus(1))));
    big.addNode(pod("y", gpus(5)));

    world.runMinutes(15);

    assertThat(big.instances).containsOnlyKeys(paid);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void anEmptyOneTakesThePodsOfANodeThatCostsMoney(int used) {
    big.addNode(pod("x", gpus(used)));
    world.runMinutes(85);
    String paid = reserved(big.addNode());

    world.runMinutes(11);

    assertThat(world.cluster.evicted).extracting(Pod::id).containsExactly("x");
    assertThat(big.instances).containsOnlyKeys(paid);
  }

  @Test
  void itIsTheOneThatStaysForTheMinimum() {
    big.bounds(1, 10);
    String paid = reserved(big.addNode());
    big.addNode();

    world.runMinutes(15);

    assertThat(big.instances).containsOnlyKeys(paid);
  }

  @Test
  void oneThatNoPodNeedsGivesItsPlaceBack() {
    reserved(big.addNode());

    world.runMinutes(11);

    assertThat(big.target).isZero();
    assertThat(world.decisions(Decision.Kind.REMOVE))
        .singleElement()
        .asString()
        .contains("saves nothing, but frees its place");
  }

  private String reserved(String name) {
    big.instances.put(name, big.instances.get(name).asReserved());
    return name;
  }
}
