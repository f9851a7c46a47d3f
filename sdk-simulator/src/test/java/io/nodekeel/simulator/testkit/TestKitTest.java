package io.nodekeel.simulator.testkit;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.simulator.Replay;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TestKitTest {
  private static final NodeShape NODE =
      NodeShape.builder(Resources.ofMib(16_000, 65_536)).gpus(8).build();
  private static final GroupState GPU =
      GroupState.builder(0, 4).template(NODE).pricePerHour(10).build();
  private static final PodShape WHOLE_NODE =
      PodShape.of(Resources.ofMib(1000, 1024), GpuRequest.whole(8));
  private static final ScalingPolicy BROKEN =
      (snapshot, context) -> {
        throw new ArithmeticException("my bug");
      };

  private final FakeCluster.Builder builder = FakeCluster.builder().group("gpu", GPU, ofMinutes(5));

  @Test
  void aGangWaitsForItsNodesToBootAndTheyGoAfterIt() {
    try (FakeCluster cluster = builder.start()) {
      cluster.submitGang(pod("train").labels(Map.of("team", "ml")).build(), 3, ofMinutes(60));

      cluster.advance(ofMinutes(4));
      assertThat(cluster.size("gpu")).isEqualTo(3);
      assertThat(cluster.lastPass().plan().waitingPods().get("train#2").code())
          .isEqualTo(Reason.Code.NODE_ON_ITS_WAY);

      cluster.advance(ofMinutes(2));
      assertThat(cluster.state().nodes())
          .flatMap(Node::pods)
          .map(pod -> pod.labels().get("team"))
          .containsExactly("ml", "ml", "ml");

      cluster.advance(ofMinutes(75));
      assertThat(cluster.size("gpu")).isZero();
      assertThat(cluster.clock().instant()).isEqualTo(Replay.START.plus(ofMinutes(81)));
    }
  }

  @Test
  void aHostsBrakeAndListenerWork() {
    List<Decision> heard = new ArrayList<>();
    try (FakeCluster cluster = builder.engine(engine -> engine.listener(heard::add)).start()) {
      cluster.autoscaler().brake(Brake.RELEASED.withMinSize("gpu", 2));
      cluster.advance(ofMinutes(1));

      assertThat(cluster.size("gpu")).isEqualTo(2);
      assertThat(heard).map(Decision::kind).contains(Decision.Kind.GROW);
    }
  }

  @Test
  void whatItCannotSimulateIsRefused() {
    try (FakeCluster cluster = builder.queue(Queue.named("research")).start()) {
      cluster.submit(pod("once").queue("research").build(), ofMinutes(1));
      Map.of(
              "two pods are called", pod("once"),
              "was not added", pod("lost").queue("absent"),
              "use submitGang", pod("member").gang(Gang.of("g", 2)),
              "heeds only",
                  pod("mig").shape(PodShape.of(Resources.NONE.with("mig", 1), GpuRequest.NONE)))
          .forEach(
              (words, pod) ->
                  assertThatThrownBy(() -> cluster.submit(pod.build(), ofMinutes(1)))
                      .hasMessageContaining(words));
    }
  }

  @Test
  void aPolicyThatThrowsFailsTheTest() {
    try (FakeCluster cluster = builder.engine(engine -> engine.policy(BROKEN)).start()) {
      assertThatThrownBy(() -> cluster.advance(ofMinutes(1))).hasMessageContaining("my bug");
    }
    assertThatThrownBy(() -> new SnapshotBuilder().group("gpu", GPU).plan(BROKEN))
        .hasMessageContaining("my bug");
  }

  @Test
  void aSnapshotHasItsNodesInTheirGroupsUnderTheSettings() {
    ClusterSnapshot snapshot =
        new SnapshotBuilder()
            .group("gpu", GPU)
            .node("gpu", pod("busy").build())
            .node("gpu")
            .pending(pod("next").build())
            .settings(Settings.of(Map.of("limits.max-gpus", 40)))
            .build();

    assertThat(snapshot.nodes())
        .map(view -> view.node() + " " + view.groupId().orElseThrow() + " " + view.phase())
        .containsExactly("gpu-1 gpu READY", "gpu-2 gpu READY");
    assertThat(snapshot.groups().get("gpu").size()).isEqualTo(2);
    assertThat(snapshot.headroom().gpus()).isEqualTo(24);
    assertThat(snapshot.cluster().pendingPods()).map(Pod::id).containsExactly("next");
  }

  @Test
  void aPlanIsMadeAtTheGivenTimeAndPassesTheGuard() {
    ScalingPolicy greedy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(
                    new Action.Grow(
                        "gpu", 5, Reason.of(Reason.Code.OTHER, context.now().toString())))
                .build();

    PassResult result =
        new SnapshotBuilder()
            .group("gpu", GPU)
            .at(Instant.parse("2030-06-01T09:00:00Z"))
            .plan(greedy);

    assertThat(result.plan().actions()).isEmpty();
    assertThat(result.refusals().get(0).reason().code()).isEqualTo(Reason.Code.GROUP_MAXIMUM);
    assertThat(result.refusals().get(0).action().reason().message())
        .isEqualTo("2030-06-01T09:00:00Z");
  }

  private static Pod.Builder pod(String id) {
    return Pod.builder(id, WHOLE_NODE);
  }
}
