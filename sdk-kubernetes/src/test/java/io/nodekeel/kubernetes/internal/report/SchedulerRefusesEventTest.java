package io.nodekeel.kubernetes.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SchedulerRefusesEventTest {
  @Test
  void aPodThatTheSchedulerRefusesGetsAWarningThatQuotesIt() {
    ObjectReference pod = Kinds.POD.reference("default/train", "uid");
    EventCatalog happenings =
        new EventCatalog(
            new InvolvedObjects() {
              @Override
              public Optional<ObjectReference> pod(String podId) {
                return Optional.of(pod);
              }

              @Override
              public Optional<ObjectReference> node(String nodeName) {
                return Optional.empty();
              }

              @Override
              public ObjectReference autoscaler() {
                return new ObjectReference();
              }
            });
    String message = "The scheduler says: 0/3 nodes are available.";

    assertThat(
            happenings.ofWaitingPod(
                "default/train", Reason.of(Reason.Code.SCHEDULER_REFUSES, message)))
        .contains(PendingEvent.warning(pod, "SchedulerRefuses", message));
  }
}
