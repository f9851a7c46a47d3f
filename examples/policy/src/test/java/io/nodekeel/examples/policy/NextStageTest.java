package io.nodekeel.examples.policy;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import io.nodekeel.simulator.testkit.FakeCluster;
import io.nodekeel.simulator.testkit.SnapshotBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NextStageTest {
  private static final GroupState CPU = group(0, 0.2);
  private static final GroupState GPU = group(8, 24);
  private static final Settings NEXT_STAGE =
      Settings.of(Map.of("policy", "next-stage", "policies.next-stage.linger", "30m"));
  private static final Pod PREPARE =
      stage("prepare", 0).labels(Map.of(NextStage.LABEL, "8")).build();
  private static final Pod TRAIN = stage("train", 8).build();

  @Test
  void aRunningFirstStageGetsAGpuNode() {
    PassResult result =
        new SnapshotBuilder()
            .group("cpu", CPU)
            .group("gpu", GPU)
            .node("cpu", PREPARE)
            .plan(Policies.create("next-stage", NEXT_STAGE));

    assertThat(result.plan().actions())
        .singleElement()
        .asString()
        .startsWith("grow gpu by 1")
        .contains("next-stage/ml/nightly");
  }

  @Test
  void theNextStageStartsAtOnceAndNoSecondNodeIsBought() {
    try (FakeCluster cluster = cluster()) {
      cluster.submit(PREPARE, ofMinutes(10));
      cluster.advance(ofMinutes(35));

      cluster.submit(TRAIN, ofMinutes(60));
      cluster.advance(Duration.ofSeconds(30));

      assertThat(cluster.state().pendingPods()).isEmpty();
      assertThat(cluster.size("gpu")).isOne();
    }
  }

  @Test
  void theNodeGoesIfTheNextStageNeverComes() {
    try (FakeCluster cluster = cluster()) {
      cluster.submit(PREPARE, ofMinutes(10));
      cluster.advance(ofMinutes(40));
      assertThat(cluster.lastPass().plan().keptNodes().values())
          .map(Reason::code)
          .containsExactly(Reason.Code.WARM_SPARE);

      cluster.advance(ofMinutes(15));
      assertThat(cluster.size("gpu")).isZero();
    }
  }

  @Test
  void aReplayShowsTheWaitThatItSaves() {
    Workload workload = Workload.read(Path.of("pipelines.csv"), Path.of("groups.csv"));

    ReplayReport usual = Replay.of(workload).run();
    ReplayReport ahead = Replay.of(workload).settings(NEXT_STAGE).run();

    assertThat(usual.waitAtQuantile(1)).as("a GPU node's boot").isGreaterThan(ofMinutes(5));
    assertThat(ahead.waitAtQuantile(1)).as("a CPU node's boot").isLessThan(ofMinutes(3));
  }

  private static FakeCluster cluster() {
    return FakeCluster.builder()
        .group("cpu", CPU, ofMinutes(1))
        .group("gpu", GPU, ofMinutes(8))
        .settings(NEXT_STAGE)
        .start();
  }

  private static GroupState group(int gpus, double price) {
    NodeShape node = NodeShape.builder(Resources.ofMib(16_000, 65_536)).gpus(gpus).build();
    return GroupState.builder(0, 4).template(node).pricePerHour(price).build();
  }

  private static Pod.Builder stage(String name, int gpus) {
    return Pod.builder(
            "ml/" + name, PodShape.of(Resources.ofMib(4000, 8192), GpuRequest.whole(gpus)))
        .namespace("ml")
        .owner(new Pod.Owner("Workflow", "nightly"))
        .protectedBecause("it is a stage of a pipeline");
  }
}
