package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pod is not evicted if its queue would not admit its successor. */
class ReadmissionTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", G8);

  @BeforeEach
  void addTwoReplicasThatFitOneNode() {
    IntStream.range(0, 2)
        .forEach(i -> group.addNode(pod("replica" + i, gpus(2)).queue("q").priority(5)));
  }

  @Test
  void aQueueThatIsExactlyFullTakesTheSuccessor() {
    limit(4);

    assertReason(world.whyKept("a-1"), Reason.Code.UNNEEDED_TOO_BRIEFLY);
  }

  @Test
  void aQueueThatIsGoneHoldsTheNode() {
    assertReason(
        world.whyKept("a-1"), Reason.Code.QUEUE_INVALID, "replica0", "Queue q does not exist");
  }

  @Test
  void aQueueOverItsLimitHoldsTheNode() {
    limit(3);

    assertReason(world.whyKept("a-1"), Reason.Code.QUEUE_LIMIT, "would not be admitted");
  }

  @ParameterizedTest
  @CsvSource({
    "5, 2, QUEUE_LIMIT",
    "9, 1, QUEUE_LIMIT",
    "4, 2, UNNEEDED_TOO_BRIEFLY",
    "5, 3, UNNEEDED_TOO_BRIEFLY"
  })
  void aWaitingPodThatWouldTakeTheQuotaHoldsTheNode(int priority, int gpus, Reason.Code code) {
    limit(4);
    world.pend(1, gpus(gpus), pod -> pod.queue("q").priority(priority));

    assertReason(world.whyKept("a-1"), code);
  }

  @Test
  void aWaitingPodThatFitsNoNodeHoldsNone() {
    limit(4);
    world.pend(
        1, Shapes.selecting(gpus(2), "mistyped", "label"), pod -> pod.queue("q").priority(9));

    assertReason(world.whyKept("a-1"), Reason.Code.UNNEEDED_TOO_BRIEFLY);
  }

  @Test
  void twoDrainsTogetherDoNotFreeWhatAWaitingPodNeeds() {
    world
        .set("group-defaults.unneeded-time", "0s")
        .set("group-defaults.disruption-budget", 2)
        .set("scale-down.headroom", false);
    group.addNode(pod("stays", gpus(4)).protectedBecause("it says so"));
    limit(4);
    world.pend(1, gpus(4), pod -> pod.queue("q").priority(5));

    assertThat(world.plan().actions()).singleElement().isInstanceOf(Action.Remove.class);
    assertReason(world.whyKept("a-2"), Reason.Code.QUEUE_LIMIT, "would take the quota");
  }

  private void limit(int gpus) {
    world.cluster.queues.add(Queue.named("q").withLimit(Quota.ofGpus(gpus)));
  }
}
