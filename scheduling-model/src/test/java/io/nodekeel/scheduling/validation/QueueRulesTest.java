package io.nodekeel.scheduling.validation;

import static io.nodekeel.scheduling.validation.Results.summary;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueResources;
import io.nodekeel.scheduling.model.queue.QueueShare;
import io.nodekeel.scheduling.model.queue.QueueSpec;
import io.nodekeel.scheduling.model.queue.QueueStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueRulesTest {
  private final Map<String, Queue> cluster = new HashMap<>();
  private final KaiValidator plain = KaiValidator.create();
  private final KaiValidator withQuotas =
      plain.withQuotaChecks(name -> Optional.ofNullable(cluster.get(name)));

  @Test
  void resourcesAreRequired() {
    Queue queue = new Queue("team", QueueSpec.builder().build());

    assertThat(summary(plain.validateCreate(queue))).isEqualTo("resources");
    assertThat(summary(plain.validateUpdate(queue, queue))).isEqualTo("resources");
    assertThat(summary(plain.validateCreate(new Queue()))).isEqualTo("resources");
  }

  @Test
  void byDefaultThereIsNoRangeParentOrCycleCheck() {
    assertThat(summary(plain.validateCreate(queue("team", "team", -7, 1e9, 0)))).isEqualTo("ok");
    assertThat(summary(plain.validateCreate(queue("team", "gone", 1, 1, 1)))).isEqualTo("ok");
  }

  @Test
  void onlyAQueueWithoutChildrenMayBeDeleted() {
    assertThat(summary(plain.validateDelete(queue("org", null, 1, 1, 1)))).isEqualTo("ok");
    assertThat(plain.validateDelete(queue("org", null, 1, 1, 1, "a", "b")).errors())
        .singleElement()
        .asString()
        .endsWith("child queues a, b");
  }

  @Test
  void quotaChecksNeedAParentWithResources() {
    Queue team = queue("team", "org", 1, 1, 1);
    assertThat(withQuotas.validateCreate(team).errors())
        .singleElement()
        .asString()
        .endsWith("\"org\" does not exist");

    cluster.put("org", new Queue("org", QueueSpec.builder().build()));
    assertThat(withQuotas.validateUpdate(team, team).errors())
        .singleElement()
        .asString()
        .endsWith("\"org\" has no resources");
  }

  @ParameterizedTest
  @CsvSource({
    "6, 10, 10, ok",
    "7, 10, 10, ?resources.cpu.quota",
    "11, 0, 0, ?resources.cpu.quota ?resources.cpu.quota",
    "0, 11, 11, ?resources.memory.quota ?resources.gpu.quota",
    "-1, -1, -1, ok"
  })
  void aChildIsComparedWithItsParentAndItsCpuWithItsSiblings(
      double cpu, double gpu, double memory, String expected) {
    queue("org", null, 10, 10, 10, "sibling", "team", "deleted");
    queue("sibling", "org", 4, 4, 4);

    assertThat(summary(withQuotas.validateCreate(queue("team", "org", cpu, gpu, memory))))
        .isEqualTo(expected);
  }

  @Test
  void anUnlimitedParentIsComparedAsMinusOne() {
    queue("org", null, 0, -1, 0);

    assertThat(withQuotas.validateCreate(queue("team", "org", 0, 1, 0)).warnings())
        .singleElement()
        .hasToString(
            "spec.resources.gpu.quota: this queue's gpu quota (1) exceeds that of the parent queue \"org\" (-1)");
  }

  @ParameterizedTest
  @CsvSource({
    "8, 8, 8, ok",
    "7, 8, 8, ?resources.cpu.quota",
    "5, 8, 8, ?resources.cpu.quota ?resources.cpu.quota",
    "8, 1, 1, ?resources.memory.quota ?resources.gpu.quota"
  })
  void anUpdatedParentIsComparedWithItsChildren(
      double cpu, double gpu, double memory, String expected) {
    queue("a", "org", 6, 6, 6);
    queue("b", "org", 2, 2, 2);
    Queue old = queue("org", null, 9, 9, 9, "a", "b");

    assertThat(summary(withQuotas.validateUpdate(old, queue("org", null, cpu, gpu, memory))))
        .isEqualTo(expected);
  }

  private Queue queue(
      String name, String parent, double cpu, double gpu, double memory, String... children) {
    var resources =
        QueueResources.builder()
            .setCpu(QueueShare.of(cpu, -1))
            .setGpu(QueueShare.of(gpu, -1))
            .setMemory(QueueShare.of(memory, -1))
            .build();
    Queue queue =
        new Queue(name, QueueSpec.builder().setParentQueue(parent).setResources(resources).build());
    queue.setStatus(QueueStatus.builder().setChildQueues(List.of(children)).build());
    cluster.put(name, queue);
    return queue;
  }
}
