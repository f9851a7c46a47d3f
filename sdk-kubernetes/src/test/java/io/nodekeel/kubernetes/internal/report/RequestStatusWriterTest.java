package io.nodekeel.kubernetes.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.kubernetes.internal.autoscaling.AutoscalingKinds;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RequestStatusWriterTest {
  private final List<String> sent = new ArrayList<>();
  private final Map<String, Integer> refusals = new HashMap<>();
  private final RequestStatusWriter writer =
      new RequestStatusWriter(
          update -> {
            sent.add(update.key());
            if (refusals.containsKey(update.key())) {
              throw new KubernetesClientException("refused", refusals.get(update.key()), null);
            }
          });

  @Test
  void transitionsGoFirstAndRefusedObjectsStarveNoOther() {
    List<StatusUpdate> updates = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      updates.add(update("n/" + i, i == 29));
      refusals.put("n/" + i, 403);
    }

    assertThat(writer.write(updates, () -> true)).isPresent();
    assertThat(sent).hasSize(20).startsWith("n/29");
    assertThat(writer.write(updates, () -> true)).isPresent();
    assertThat(sent).hasSize(30).doesNotHaveDuplicates();
    assertThat(writer.write(List.of(), () -> true)).isEmpty();
  }

  @Test
  void aConflictIsNoFailureAndIsTriedAgain() {
    refusals.put("n/a", 409);
    for (int round = 0; round < 6; round++) {
      assertThat(writer.write(List.of(update("n/a", true)), () -> true)).isEmpty();
    }
    assertThat(sent).hasSize(2);
  }

  @Test
  void aDeposedLeaderStops() {
    writer.write(List.of(update("n/a", true), update("n/b", true)), sent::isEmpty);
    assertThat(sent).containsExactly("n/a");
  }

  private static StatusUpdate update(String key, boolean transition) {
    return new StatusUpdate(
        AutoscalingKinds.PROVISIONING_REQUEST, "v1", key, "1", Map.of(), transition);
  }
}
