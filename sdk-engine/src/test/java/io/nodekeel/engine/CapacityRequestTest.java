package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.CapacityRequest.Kind;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Room for pods that do not exist: bought whole, kept while it is asked for, and answered. */
class CapacityRequestTest {
  private final World world = new World().set("scale-down.headroom", false);
  private final LiveWorld live = new LiveWorld(world);

  @Test
  void aRequestIsBoughtOnceKeptWhileItStandsAndGivenBackWhenItGoes() {
    FakeGroup group = world.group("a", G8);
    request("train", Kind.PROVISION, 4, gpus(8));

    live.runMinutes(1);
    assertReason(answer("train"), Reason.Code.NODE_ON_ITS_WAY, "4 nodes of group a");
    world.crash();
    live.runMinutes(60);
    assertReason(answer("train"), Reason.Code.FITS_EXISTING_NODE);
    assertReason(world.whyKept("a-1"), Reason.Code.ROOM_NEEDED, "train");
    assertThat(List.of(group.target, live.bought())).containsOnly(4);

    world.cluster.requests.clear();
    live.runMinutes(12);
    assertThat(group.target).isZero();
  }

  @Test
  void aRequestIsBoughtWholeInOneZoneOrNotAtAll() {
    world.group("a", labelled(G8, NodeLabels.ZONE, "a")).bounds(0, 3);
    FakeGroup other = world.group("b", labelled(G8, NodeLabels.ZONE, "b")).bounds(0, 3);
    request("train", Kind.PROVISION, 4, gpus(8));
    assertThat(world.increases()).isEmpty();
    assertReason(answer("train"), Reason.Code.GANG_DOES_NOT_FIT, "maximum of 3");
    assertThat(world.plan().waitingPods()).isEmpty();

    other.bounds(0, 4);
    world.crash();
    assertThat(Iterables.filter(world.plan().actions(), Action.Grow.class))
        .extracting(Action.Grow::groupId, Action.Grow::count, Action.Grow::atomic)
        .containsExactly(tuple("b", 4, true));
  }

  @Test
  void aRequestThatMeetsAStockoutIsCompletedElsewhere() {
    FakeGroup dead = world.group("a", labelled(G8, NodeLabels.ZONE, "a")).price(1);
    FakeGroup working = world.group("b", labelled(G8, NodeLabels.ZONE, "b")).price(2);
    live.isDead = dead::equals;
    request("train", Kind.PROVISION, 2, gpus(8));

    live.runMinutes(40);

    assertReason(answer("train"), Reason.Code.FITS_EXISTING_NODE);
    assertThat(List.of(dead.target, working.target)).containsExactly(0, 2);
  }

  @Test
  void aLateDeviceBuysNoSecondSet() {
    NodeShape withDevice =
        G8.toBuilder().allocatable(G8.allocatable().with("rdma/fabric", 1)).build();
    world.group("a", withDevice);
    live.realShape = (name, age) -> Optional.of(age.toMinutes() < 5 ? G8 : withDevice);
    request(
        "train",
        Kind.PROVISION,
        2,
        PodShape.of(Resources.ofMib(1000, 1024).with("rdma/fabric", 1), GpuRequest.whole(8)));

    live.runMinutes(6);
    assertReason(answer("train"), Reason.Code.NODE_ON_ITS_WAY);
    live.runMinutes(6);

    assertReason(answer("train"), Reason.Code.FITS_EXISTING_NODE);
    assertThat(live.bought()).isEqualTo(2);
  }

  @Test
  void aCheckBuysNothingAndTwoDoNotShareRoom() {
    world.group("a", G8).addNode();
    request("first", Kind.CHECK, 2, gpus(4));
    request("second", Kind.CHECK, 2, gpus(4));

    assertThat(world.increases()).isEmpty();
    assertReason(answer("first"), Reason.Code.FITS_EXISTING_NODE);
    assertReason(answer("second"), Reason.Code.NO_ROOM_ELSEWHERE, "no room for its 2 pods");
  }

  @Test
  void theRoomOfAPodThatIsEndingIsWaitedForAndNotYetGranted() {
    world.group("a", G8).addNode(pod("old", gpus(8)).mobility(Pod.Mobility.TERMINATING));
    request("train", Kind.PROVISION, 1, gpus(8));

    assertThat(world.increases()).isEmpty();
    assertReason(answer("train"), Reason.Code.NODE_ON_ITS_WAY, "ending");
  }

  @Test
  void requestsAndPendingPodsShareTheirQueuesLimit() {
    world.group("a", G8);
    world.cluster.queues.add(Queue.named("q").withLimit(Quota.ofGpus(24)));
    world.pend(1, gpus(8), pod -> pod.queue("q"));
    request("first", Kind.PROVISION, 2, gpus(8), pod -> pod.queue("q"));
    request("second", Kind.PROVISION, 1, gpus(8), pod -> pod.queue("q"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 3));
    assertReason(answer("second"), Reason.Code.QUEUE_LIMIT);
  }

  @Test
  void aPodTakesABuffersRoomAtOnceAndItIsRefilled() {
    FakeGroup group = world.group("a", G4);
    request("spare", Kind.BUFFER, 4, gpus(1));
    live.runMinutes(30);
    assertReason(world.whyKept("a-1"), Reason.Code.WARM_SPARE, "spare");

    world.pend(1, gpus(2));
    live.runMinutes(1);
    assertThat(world.cluster.pending).isEmpty();
    assertReason(answer("spare"), Reason.Code.NODE_ON_ITS_WAY);
    live.runMinutes(30);

    assertReason(answer("spare"), Reason.Code.FITS_EXISTING_NODE);
    assertThat(List.of(group.target, live.bought())).containsOnly(2);
  }

  @Test
  void aBufferGetsWhatItCanAndMovesToRoomThatIsPaidFor() {
    FakeGroup group = world.group("a", G4).bounds(0, 2);
    group.addNode(pod("stays", gpus(1)).protectedBecause("it says so"), pod("ends", gpus(3)));
    request("spare", Kind.BUFFER, 2, gpus(3));
    live.runMinutes(5);
    assertThat(group.target).isEqualTo(2);
    assertReason(answer("spare"), Reason.Code.GROUP_MAXIMUM);

    world.cluster.requests.clear();
    request("spare", Kind.BUFFER, 1, gpus(3));
    world.cluster.edit(
        "a-1",
        node -> node.pods(List.of(pod("stays", gpus(1)).protectedBecause("it says so").build())));
    live.runMinutes(12);

    assertThat(world.cluster.nodes).containsOnlyKeys("a-1");
  }

  private Reason answer(String id) {
    return world.plan().capacityRequests().get(id);
  }

  private void request(String id, Kind kind, int count, PodShape shape) {
    request(id, kind, count, shape, pod -> pod);
  }

  private void request(
      String id, Kind kind, int count, PodShape shape, UnaryOperator<Pod.Builder> details) {
    Gang gang = Gang.of(id, count);
    world.cluster.requests.add(
        new CapacityRequest(
            id,
            kind,
            IntStream.range(0, count)
                .mapToObj(i -> details.apply(pod(id + "#" + i, shape).gang(gang)).build())
                .toList()));
  }
}
