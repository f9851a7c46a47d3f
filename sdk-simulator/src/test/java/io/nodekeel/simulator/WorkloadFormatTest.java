package io.nodekeel.simulator;

import static java.lang.Double.POSITIVE_INFINITY;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Files of release 0.1 keep their meaning. A new format gets new samples; these never change. */
class WorkloadFormatTest {
  private static Workload workload;

  @BeforeAll
  static void read() throws URISyntaxException {
    Path folder = Path.of(WorkloadFormatTest.class.getResource("format-0.1").toURI());
    workload =
        Workload.read(folder.resolve("jobs.csv"), folder.resolve("groups.csv"))
            .withQueues(folder.resolve("queues.csv"));
  }

  @Test
  void jobs() {
    PodShape training =
        PodShape.of(Resources.ofMib(96_000, 1_048_576), GpuRequest.whole(8))
            .withSelector(
                NodeSelector.allOf(
                    List.of(
                        LabelRequirement.in(NodeLabels.GPU_MODEL, "H100", "A100"),
                        LabelRequirement.in("team", "ml"),
                        LabelRequirement.in("zone", "a"))))
            .withTolerations(
                List.of(
                    Toleration.equal("gpu", "yes").withEffect(Taint.Effect.NO_SCHEDULE),
                    Toleration.ALL.withEffect(Taint.Effect.NO_EXECUTE),
                    Toleration.exists("spot")));
    PodShape share = PodShape.of(Resources.ofMib(500, 1024), GpuRequest.fraction(0.25));

    assertThat(workload.jobs)
        .containsExactly(
            new Job(
                "ml/train",
                "research",
                ofMillis(90_500),
                ofSeconds(3600),
                4,
                training,
                false,
                -5,
                false,
                Pod.Spot.ALLOWED,
                false),
            Job.of("=share, \"small\"", ofSeconds(0), ofSeconds(60), 1, share, true));
  }

  @Test
  void groups() {
    NodeShape h100 =
        NodeShape.builder(Resources.ofMib(128_000, 1_638_400))
            .gpus(8)
            .gpuMemoryMib(81_559)
            .labels(Map.of("team", "ml", "zone", "a", NodeLabels.GPU_MODEL, "H100"))
            .label(NodeLabels.NODE_GROUP, "h100")
            .taints(List.of(new Taint("gpu", "yes", Taint.Effect.NO_SCHEDULE)))
            .build();
    NodeShape cpu =
        NodeShape.builder(Resources.ofMib(32_000, 131_072))
            .maxPods(50)
            .label(NodeLabels.NODE_GROUP, "cpu")
            .build();

    assertThat(workload.groups)
        .containsExactly(
            new GroupSpec(
                "h100", h100, 0, 8, OptionalDouble.of(23.6), ofMinutes(7), CapacityType.RESERVED),
            new GroupSpec(
                "cpu", cpu, 1, 20, OptionalDouble.of(1.115), ofMinutes(2), CapacityType.ON_DEMAND));
  }

  @Test
  void queues() {
    assertThat(workload.queues)
        .extracting(Queue::name, Queue::parent, Queue::limit, Queue::nonPreemptibleLimit)
        .containsExactly(
            tuple("org", Optional.empty(), new Quota(2e6, 1 << 30, 64), Quota.ofGpus(16)),
            tuple(
                "research",
                Optional.of("org"),
                new Quota(POSITIVE_INFINITY, POSITIVE_INFINITY, 32.5),
                Quota.UNLIMITED));
  }
}
