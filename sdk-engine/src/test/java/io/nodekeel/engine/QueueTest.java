package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.Shapes.using;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueueTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", G8);

  @Test
  void aFullQueueGetsNoNodesUntilItsLimitRises() {
    group.addNode(pod("running", gpus(8)).queue("q"));
    String held = world.pend(2, gpus(8), pod -> pod.queue("q"));

    world.cluster.queues.add(limited("q", 8));
    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(held), Reason.Code.QUEUE_LIMIT, "Queue q has a limit of 8 GPUs");

    world.cluster.queues.set(0, limited("q", 24));
    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
  }

  @Test
  void jobsAreChargedAsTheyArePlannedUpTheTree() {
    world.cluster.queues.addAll(
        List.of(
            limited("root", 16),
            Queue.named("x").withParent("root"),
            Queue.named("y").withParent("root")));
    world.pend(1, gpus(8), pod -> pod.queue("x"));
    Gang tooBig = Gang.of("big", 2);
    String gang = world.pend(2, gpus(8), pod -> pod.queue("y").gang(tooBig));
    world.pend(2, gpus(8), pod -> pod.queue("y"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 2));
    assertReason(
        world.whyWaiting(gang),
        Reason.Code.QUEUE_LIMIT,
        "Queue root",
        "8 in use or planned and 16 more");
  }

  @Test
  void aPodThatGetsNoNodeHoldsNoQuota() {
    world.cluster.queues.add(limited("q", 8));
    world.pend(1, selecting(gpus(8), "model", "none"), pod -> pod.queue("q"));
    String runnable = world.pend(1, gpus(8), pod -> pod.queue("q"));

    assertReason(world.whyWaiting(runnable), Reason.Code.NODE_ON_ITS_WAY);
  }

  @Test
  void fractionsAreChargedAsFractions() {
    world.cluster.queues.add(limited("q", 0.3));
    world.pend(4, using(GpuRequest.fraction(0.1)), pod -> pod.queue("q"));

    assertThat(world.plan().assignments()).hasSize(3);
  }

  @Test
  void onlyNonPreemptiblePodsAreBoundByTheirOwnLimit() {
    world.cluster.queues.add(Queue.named("q").withNonPreemptibleLimit(Quota.ofGpus(4)));
    String guaranteed = world.pend(1, gpus(8), pod -> pod.queue("q").preemptible(false));
    world.pend(1, gpus(8), pod -> pod.queue("q"));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
    assertReason(
        world.whyWaiting(guaranteed), Reason.Code.QUEUE_LIMIT, "non-preemptible limit of 4");
  }

  @Test
  void aMissingQueueOrACycleAffectsOnlyItsOwnPods() {
    world.cluster.queues.addAll(
        List.of(Queue.named("x").withParent("y"), Queue.named("y").withParent("x")));
    String circular = world.pend(1, gpus(8), pod -> pod.queue("x"));
    String orphan = world.pend(1, gpus(8), pod -> pod.queue("gone"));
    world.pend(1, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("a", 1));
    assertReason(world.whyWaiting(circular), Reason.Code.QUEUE_INVALID, "its own ancestor");
    assertReason(world.whyWaiting(orphan), Reason.Code.QUEUE_INVALID, "gone does not exist");
  }

  private static Queue limited(String name, double gpus) {
    return Queue.named(name).withLimit(Quota.ofGpus(gpus));
  }
}
