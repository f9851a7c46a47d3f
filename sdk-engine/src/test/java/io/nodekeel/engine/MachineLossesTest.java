package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A group that keeps losing machines is used last for a while. */
class MachineLossesTest {
  private final World world = new World();
  private final FakeGroup shaky =
      world
          .group("shaky", G1)
          .bounds(0, 100)
          .price(1)
          .with(state -> state.capacityType(CapacityType.SPOT));
  private final FakeGroup calm = world.group("calm", G1).price(2);

  static Stream<BiConsumer<FakeGroup, String>> waysToLose() {
    return Stream.of(
        (group, name) -> group.instances.put(name, Instance.of(name, Instance.State.STOPPED)),
        (group, name) -> group.instances.put(name, Instance.of(name, Instance.State.REPAIRING)),
        (group, name) ->
            group.instances.put(name, Instance.of(name, Instance.State.STOPPED).asPreempted()),
        (group, name) -> {
          group.instances.remove(name);
          group.target--;
        });
  }

  @ParameterizedTest
  @MethodSource("waysToLose")
  void theThirdLossInAnHourSendsPurchasesElsewhereForHalfAnHour(
      BiConsumer<FakeGroup, String> lose) {
    List<String> nodes = busyNodes(shaky, 4);
    for (String node : nodes.subList(0, 3)) {
      assertThat(nextPurchase()).containsOnlyKeys("shaky");
      lose.accept(shaky, node);
      world.cluster.edit(node, lost -> lost.ready(false).pods(List.of()));
      world.runMinutes(2);
    }

    assertThat(nextPurchase()).containsOnlyKeys("calm");
    assertThat(avoidances()).singleElement().asString().contains("shaky has lost 3 machines");
    world.runMinutes(25);
    assertThat(nextPurchase()).containsOnlyKeys("calm");
    world.runMinutes(5);
    assertThat(nextPurchase()).containsOnlyKeys("shaky");
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "3, 1"})
  void aMachineThatIsDeletedUnderANoticeCountsOnce(int nodes, int avoided) {
    world.set("group-defaults.notice.taints", "example.com/preempting for 30s");
    List<String> names = IntStream.range(0, nodes).mapToObj(i -> shaky.addNode()).toList();
    world.runMinutes(1);
    Taint notice = Taint.parse("example.com/preempting:NoSchedule");
    names.forEach(name -> world.cluster.replaceTaints(name, notice.key(), Stream.of(notice)));

    world.runMinutes(2);

    assertThat(shaky.instances).isEmpty();
    assertThat(avoidances()).hasSize(avoided);
  }

  @Test
  void noPodWaitsForIt() {
    calm.bounds(0, 1);
    vanish(busyNodes(shaky, 3));
    world.pend(3, gpus(1));

    world.step();

    assertThat(List.of(shaky.target, calm.target)).containsExactly(2, 1);
    assertThat(world.decisions(Decision.Kind.GROW))
        .map(grow -> grow.reason().message())
        .satisfiesExactly(
            first -> assertThat(first).contains("keeps losing machines, but no other"),
            second ->
                assertThat(second)
                    .contains("Group shaky is passed over, since it keeps losing machines"));
  }

  @Test
  void aPreemptedInstanceWhoseNodeIsGoneIsGivenBackWithoutABackoff() {
    String node = busyNodes(shaky, 1).get(0);
    shaky.instances.put(node, Instance.of(node, Instance.State.STOPPED).asPreempted());
    world.cluster.edit(node, lost -> lost.ready(false).pods(List.of()));
    world.cluster.refusesWrites = true;
    world.runMinutes(1);
    assertThat(shaky.instances).containsKey(node);
    world.cluster.nodes.remove(node);

    world.runMinutes(1);

    assertThat(shaky.instances).isEmpty();
    assertThat(nextPurchase()).containsOnlyKeys("shaky");
  }

  @Test
  void nothingIsMovedThereForASaving() {
    calm.addNode(pod("x", gpus(1)).spot(Pod.Spot.ALLOWED));
    world.runMinutes(2);
    vanish(busyNodes(shaky, 3));

    world.runMinutes(25);
    assertThat(shaky.resizes).isEmpty();
    world.runMinutes(90);
    assertThat(shaky.resizes).extracting(Resize::to).contains(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ourOwnDeletionsAreNoLoss(boolean replyIsLost) {
    IntStream.range(0, 5).forEach(i -> shaky.addNode());
    if (replyIsLost) {
      shaky.afterChange = FakeGroup.failing(CloudError.Kind.TRANSIENT);
    }

    world.runMinutes(15);

    assertThat(shaky.instances).isEmpty();
    assertThat(avoidances()).isEmpty();
  }

  @Test
  void lossesThatAreFarApartOrFewForALargeGroupDoNotCount() {
    List<String> nodes = busyNodes(shaky, 30);
    vanish(nodes.subList(0, 5));
    world.runMinutes(60);
    vanish(nodes.subList(5, 9));
    assertThat(avoidances()).isEmpty();

    vanish(nodes.subList(9, 10));
    assertThat(avoidances()).hasSize(1);
  }

  @Test
  void ofOtherGroupsOnlyWhatTheProviderCallsPreemptedCounts() {
    List<String> nodes = busyNodes(calm, 3);
    nodes.forEach(name -> calm.instances.put(name, Instance.of(name, Instance.State.STOPPED)));
    world.runMinutes(2);
    assertThat(avoidances()).isEmpty();

    calm.instances.replaceAll((name, instance) -> instance.asPreempted());
    world.runMinutes(2);
    assertThat(avoidances()).hasSize(1);
  }

  @Test
  void aSuccessorAvoidsItToo() {
    vanish(busyNodes(shaky, 3));
    world.autoscaler().close();
    world.crash();

    assertThat(nextPurchase()).containsOnlyKeys("calm");
  }

  private List<String> busyNodes(FakeGroup group, int count) {
    List<String> nodes =
        IntStream.range(0, count)
            .mapToObj(
                i -> group.addNode(pod(group.id() + i, gpus(1)).protectedBecause("it is a job")))
            .toList();
    world.runMinutes(2);
    return nodes;
  }

  private void vanish(List<String> nodes) {
    shaky.instances.keySet().removeAll(nodes);
    world.cluster.nodes.keySet().removeAll(nodes);
    shaky.target -= nodes.size();
    world.runMinutes(2);
  }

  private Map<String, Integer> nextPurchase() {
    world.pend(1, gpus(1));
    Map<String, Integer> increases = world.increases();
    world.cluster.pending.clear();
    return increases;
  }

  private List<Decision> avoidances() {
    return world.decisions.stream()
        .filter(each -> each.reason().code() == Reason.Code.LOSING_MACHINES)
        .toList();
  }
}
