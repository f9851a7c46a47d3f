package io.nodekeel.scheduling.predict;

import static io.nodekeel.scheduling.Fixtures.queue;
import static io.nodekeel.scheduling.model.podgroup.Preemptibility.NON_PREEMPTIBLE;
import static io.nodekeel.scheduling.model.podgroup.Preemptibility.PREEMPTIBLE;
import static io.nodekeel.scheduling.model.podgroup.Preemptibility.SEMI_PREEMPTIBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.podgroup.Preemptibility;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueSpec;
import io.nodekeel.scheduling.model.queue.QueueStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueTreeTest {
  private static final Charge ONE_GPU = Charge.ofGpus(1);

  @ParameterizedTest
  @CsvSource({
    "4, 8, 6, 0, preemptible, 2, admitted",
    "4, 8, 6, 0, preemptible, 3, OVER_LIMIT team GPU",
    "4, -1, 0, 3, non-preemptible, 2, NON_PREEMPTIBLE_OVER_QUOTA team GPU",
    "4, -1, 0, 3, semi-preemptible, 2, NON_PREEMPTIBLE_OVER_QUOTA team GPU",
    "4, -1, 6, 3, non-preemptible, 1, admitted",
    "0, -1, 0, 0, preemptible, 100, admitted",
    "4, 8, 9, 0, preemptible, 0, admitted",
    "-1, -2, 0, 0, preemptible, 1, OVER_LIMIT team GPU",
    "0, 0.3, 0.2, 0, preemptible, 0.1, admitted"
  })
  void checksLimitAndQuota(
      double quota,
      double limit,
      double heldPreemptible,
      double heldNonPreemptible,
      String preemptibility,
      double asked,
      String expected) {
    QueueTree tree = QueueTree.of(List.of(queue("team", null, quota, limit)));
    tree.charge("team", Charge.ofGpus(heldPreemptible), PREEMPTIBLE);
    tree.charge("team", Charge.ofGpus(heldNonPreemptible), NON_PREEMPTIBLE);

    assertThat(
            describe(tree.check("team", Charge.ofGpus(asked), Preemptibility.of(preemptibility))))
        .isEqualTo(expected);
  }

  @Test
  void aSiblingCanFillTheParent() {
    QueueTree tree =
        QueueTree.of(
            List.of(queue("org", "", -1, 8), queue("a", "org", -1, -1), queue("b", "org", -1, -1)));
    tree.charge("b", Charge.ofGpus(8), PREEMPTIBLE);

    Optional<Refusal> refusal = tree.check("a", ONE_GPU, PREEMPTIBLE);

    assertThat(describe(refusal)).isEqualTo("OVER_LIMIT org GPU");
    assertThat(refusal.map(Refusal::message))
        .contains("queue \"org\" has a gpu limit of 8 GPUs, with 8 allocated and 1 more requested");
  }

  @Test
  void anOmittedResourceBlocksOnlyPodsThatAskForIt() {
    QueueTree tree =
        QueueTree.of(
            List.of(
                new Queue(
                    "team",
                    Fixtures.yaml("resources: {gpu: {quota: 8, limit: 8}}", QueueSpec.class))));

    assertThat(describe(tree.check("team", ONE_GPU.with(QueueResource.CPU, 100), PREEMPTIBLE)))
        .isEqualTo("OVER_LIMIT team CPU");
    assertThat(tree.check("team", ONE_GPU, PREEMPTIBLE)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "cpu=2 memory=1000M, admitted",
    "cpu=2001m, OVER_LIMIT team CPU",
    "memory=1000Mi, OVER_LIMIT team MEMORY"
  })
  void boundsAreInMillicoresAndMegabytes(String request, String expected) {
    QueueTree tree =
        QueueTree.of(
            List.of(
                new Queue(
                    "team",
                    Fixtures.yaml(
                        "resources: {cpu: {limit: 2000}, memory: {limit: 1000}}",
                        QueueSpec.class))));

    assertThat(describe(tree.check("team", Charge.of(Fixtures.resources(request)), PREEMPTIBLE)))
        .isEqualTo(expected);
  }

  @Test
  void anAncestorsLimitComesBeforeTheQueuesOwnQuota() {
    QueueTree tree = QueueTree.of(List.of(queue("org", null, -1, 0), queue("team", "org", 0, -1)));

    assertThat(describe(tree.check("team", ONE_GPU, NON_PREEMPTIBLE)))
        .isEqualTo("OVER_LIMIT org GPU");
  }

  @Test
  void jobsThatFitAloneDoNotFitTogether() {
    QueueTree tree = QueueTree.of(List.of(queue("org", null, -1, -1), queue("team", "org", 8, 8)));
    Charge job = Charge.ofGpus(8);

    assertThat(tree.admit("team", job, SEMI_PREEMPTIBLE)).isEmpty();
    assertThat(tree.admit("team", job, PREEMPTIBLE)).isPresent();
    assertThat(tree.allocated("org")).isEqualTo(job);
    assertThat(tree.allocatedNonPreemptible("org")).isEqualTo(job);

    tree.release("team", job.times(2), SEMI_PREEMPTIBLE);
    assertThat(tree.allocatedNonPreemptible("org")).isEqualTo(Charge.ZERO);
    assertThat(tree.check("team", job, PREEMPTIBLE)).isEmpty();
  }

  @Test
  void aStatusAlreadyIncludesTheDescendants() {
    List<Queue> queues = List.of(queue("org", null, 1, 8), queue("team", "org", -1, -1));
    queues.forEach(
        queue ->
            queue.setStatus(
                Fixtures.yaml(
                    "{allocated: {nvidia.com/gpu: 6500m}, allocatedNonPreemptible: {nvidia.com/gpu: 1}}",
                    QueueStatus.class)));
    QueueTree tree = QueueTree.fromStatus(queues);

    assertThat(tree.check("team", Charge.ofGpus(1.5), PREEMPTIBLE)).isEmpty();
    assertThat(describe(tree.check("team", Charge.ofGpus(1.51), PREEMPTIBLE)))
        .isEqualTo("OVER_LIMIT org GPU");
    assertThat(describe(tree.check("team", ONE_GPU, NON_PREEMPTIBLE)))
        .isEqualTo("NON_PREEMPTIBLE_OVER_QUOTA org GPU");
  }

  @ParameterizedTest
  @CsvSource({
    "fine, admitted",
    "org, NOT_A_LEAF org",
    "nowhere, QUEUE_DOES_NOT_EXIST nowhere",
    "'', QUEUE_DOES_NOT_EXIST",
    "below-orphan, QUEUE_DOES_NOT_EXIST gone",
    "self, CYCLE self",
    "below-cycle, CYCLE a"
  })
  void aBrokenBranchAffectsOnlyItself(String queue, String expected) {
    List<Queue> queues = new ArrayList<>();
    Fixtures.pairs("org= fine=org orphan=gone below-orphan=orphan self=self a=b b=a below-cycle=a")
        .forEach((name, parent) -> queues.add(queue(name, parent, -1, -1)));
    QueueTree tree = QueueTree.of(queues);
    tree.charge(queue, ONE_GPU, PREEMPTIBLE);

    assertThat(describe(tree.admit(queue, ONE_GPU, PREEMPTIBLE))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({", OVER_LIMIT q0 GPU", "gone, QUEUE_DOES_NOT_EXIST gone", "q9999, CYCLE q9999"})
  void aChainTenThousandDeepGetsAnAnswer(String parentOfTop, String expected) {
    QueueTree tree =
        QueueTree.of(
            IntStream.range(0, 10_000)
                .mapToObj(
                    i ->
                        i == 0
                            ? queue("q0", parentOfTop, -1, 1)
                            : queue("q" + i, "q" + (i - 1), -1, -1))
                .toList());
    tree.charge("q9999", ONE_GPU, NON_PREEMPTIBLE);

    assertThat(describe(tree.check("q9999", ONE_GPU, NON_PREEMPTIBLE))).isEqualTo(expected);
  }

  @Test
  void aShardSeesOnlyItsOwnQueues() {
    Queue org = queue("org", null, -1, -1);
    Queue team = queue("team", "org", -1, -1);
    team.getMetadata().setLabels(Map.of("kai.scheduler/node-pool", "gpu"));

    assertThat(QueueTree.inShard(List.of(org, team), "")).containsExactly(org);
    assertThat(
            describe(
                QueueTree.of(QueueTree.inShard(List.of(org, team), "gpu"))
                    .check("team", ONE_GPU, PREEMPTIBLE)))
        .isEqualTo("QUEUE_DOES_NOT_EXIST org");
  }

  @Test
  void badInputIsNamed() {
    Queue team = queue("team", null, 1, 1);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> QueueTree.of(List.of(team, team)))
        .withMessage("two queues are named \"team\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QueueTree.of(List.of(new Queue())))
        .withMessage("a queue has no name");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QueueTree.of(List.of(queue("team", null, Double.NaN, 1))))
        .withMessageContaining("NaN");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> QueueTree.of(List.of(team)).check("team", ONE_GPU, Preemptibility.of("maybe")))
        .withMessageContaining("maybe");
  }

  private static String describe(Optional<Refusal> refusal) {
    return refusal
        .map(
            it ->
                (it.reason()
                        + " "
                        + it.queue()
                        + it.resource().map(resource -> " " + resource).orElse(""))
                    .strip())
        .orElse("admitted");
  }
}
