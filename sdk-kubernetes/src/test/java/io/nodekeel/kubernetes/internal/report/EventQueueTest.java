package io.nodekeel.kubernetes.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Decision;
import io.nodekeel.kubernetes.internal.PlainText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventQueueTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final Reason NO_FIT = Reason.of(Reason.Code.NO_GROUP_FITS, "Too large.");

  private final EventQueue queue =
      new EventQueue(
          new InvolvedObjects() {
            @Override
            public Optional<ObjectReference> pod(String podId) {
              return Optional.of(named(podId));
            }

            @Override
            public Optional<ObjectReference> node(String nodeName) {
              return Optional.of(named(nodeName));
            }

            @Override
            public ObjectReference autoscaler() {
              return named("status");
            }
          });

  @Test
  void aFloodOfPodsIsToldAFewAtATimeAndEachOnce() {
    ScalingPlan plan = waiting(95, NO_FIT);

    List<List<PendingEvent>> batches =
        IntStream.range(0, 20).mapToObj(i -> queue.nextBatch(plan, NOW.plusSeconds(i))).toList();

    assertThat(batches).allMatch(batch -> batch.size() <= EventQueue.MOST_PER_BATCH);
    assertThat(batches.stream().flatMap(List::stream)).hasSize(95).doesNotHaveDuplicates();
  }

  @Test
  void whatHappenedGoesBeforeTheFlood() {
    queue.add(failure("the cloud is down"));

    assertThat(queue.nextBatch(waiting(95, NO_FIT), NOW).get(0).message())
        .isEqualTo("a: the cloud is down");
  }

  @Test
  void aPodIsToldAgainWhenItsReasonChangesOrBeforeItsEventExpires() {
    ScalingPlan onItsWay = waiting(1, Reason.of(Reason.Code.NODE_ON_ITS_WAY, "Coming."));
    assertThat(queue.nextBatch(waiting(1, NO_FIT), NOW))
        .extracting(PendingEvent::reason)
        .containsExactly("NotTriggerScaleUp");
    assertThat(queue.nextBatch(onItsWay, NOW))
        .extracting(PendingEvent::reason)
        .containsExactly("TriggeredScaleUp");
    assertThat(queue.nextBatch(onItsWay, NOW.plus(Duration.ofMinutes(44)))).isEmpty();
    assertThat(queue.nextBatch(onItsWay, NOW.plus(Duration.ofMinutes(45)))).hasSize(1);
  }

  @Test
  void aReasonThatFlapsOrAFailureThatRepeatsIsToldOnceInFiveMinutes() {
    List<PendingEvent> told = new ArrayList<>();
    for (int second = 0; second < 299; second++) {
      queue.add(failure("again"));
      told.addAll(queue.nextBatch(waiting(second % 2, NO_FIT), NOW.plusSeconds(second)));
    }

    assertThat(told).hasSize(2);
  }

  @Test
  void theQueueIsBoundedAndKeepsTheNewest() {
    IntStream.range(0, EventQueue.MOST_QUEUED + 7).forEach(i -> queue.add(failure("number " + i)));

    assertThat(queue.dropped()).isEqualTo(7);
    assertThat(queue.nextBatch(ScalingPlan.EMPTY, NOW).get(0).message()).endsWith("number 7");
  }

  @Test
  void textFromUsersStaysOneShortLine() {
    assertThat(PlainText.of("a\nb\u001b[31m" + "x".repeat(5000)))
        .startsWith("a b [31m")
        .hasSize(1000);
  }

  private static ScalingPlan waiting(int pods, Reason reason) {
    ScalingPlan.Builder plan = ScalingPlan.builder();
    IntStream.range(0, pods).forEach(i -> plan.waiting("pod-" + i, reason));
    return plan.build();
  }

  private static Decision failure(String message) {
    return new Decision(
        NOW, Decision.Kind.FAILURE, "a", 0, Reason.of(Reason.Code.CLOUD_ERROR, message));
  }

  private static ObjectReference named(String name) {
    return new ObjectReferenceBuilder().withName(name).build();
  }
}
