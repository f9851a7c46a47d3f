package io.nodekeel.scheduling.client;

import static io.nodekeel.scheduling.TestCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.TestCluster;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.util.List;
import org.junit.jupiter.api.Test;

@RequiresControlPlane
class ClusterWithoutKaiTest {

  @Test
  void absentKindsAndAbsentDraAreReported() {
    try (TestCluster cluster =
            TestCluster.start(
                List.of(KaiCrds.of(Topology.class)),
                "--feature-gates=DynamicResourceAllocation=false",
                "--runtime-config=resource.k8s.io/v1=false");
        KaiInformers informers = cluster.kai().newInformers()) {
      informers.queues();
      ResourceClaimReader reader = ResourceClaimReader.detect(cluster.client());

      assertThat(Kinds.ALL.stream().filter(cluster.kai()::serves))
          .singleElement()
          .isEqualTo(Topology.class);
      assertThat(informers.start())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("queues");
      assertThat(reader.version()).isEmpty();
      assertThat(reader.claimsOf(ResourceClaimReaderTest.podClaiming("resourceClaimName: any")))
          .isEmpty();
    }
  }

  @Test
  void anInformerThatFailedToStartCatchesUpOnceItsCrdIsThere() {
    try (TestCluster cluster = TestCluster.start(List.of());
        KaiInformers informers = cluster.kai().newInformers()) {
      Lister<Queue> queues = informers.queues().lister();
      assertThat(informers.start()).failsWithin(PATIENCE);

      cluster.install(List.of(KaiCrds.of(Queue.class)));
      await()
          .atMost(PATIENCE)
          .untilAsserted(() -> assertThat(informers.start()).succeedsWithin(PATIENCE));

      cluster.kai().queues().resource(Fixtures.queue("late", null, 1, 1)).create();
      await().atMost(PATIENCE).until(() -> queues.get("late").isPresent());
    }
  }
}
