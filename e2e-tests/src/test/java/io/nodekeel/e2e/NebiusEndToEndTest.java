package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.EmulatedNode;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The embedded autoscaler and the Nebius provider, between a real control plane and the emulator.
 */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class NebiusEndToEndTest {
  private static final String PRESET = "8gpu-128vcpu-1600gb";

  @Test
  void goesFromZeroToRunningGpuPodsAndBackThroughAStockout() throws IOException {
    try (NebiusEmulator nebius = NebiusEmulator.start(Clock.systemUTC());
        LiveCluster cluster = new LiveCluster("rbac.yaml");
        KubernetesClient client = LiveCluster.clientOf(cluster.kubeconfigOf("nodekeel"))) {
      Stream.of(
              Delay.CREATE,
              Delay.STOCKOUT,
              Delay.JOIN,
              Delay.DELETE,
              Delay.NOTICE_LOSS,
              Delay.DRAIN)
          .forEach(delay -> nebius.setDelay(delay, Duration.ofMillis(500)));
      String cheap = nebius.addGroup(GroupDefinition.of("cheap", "gpu-h100-sxm", PRESET));
      String dear = nebius.addGroup(GroupDefinition.of("dear", "gpu-h200-sxm", PRESET));
      nebius.setShortage(cheap, Shortage.STOCKOUT);
      cluster.replicas("train", 4, "nvidia.com/gpu: 4");

      try (KubernetesAutoscaler autoscaler =
          KubernetesAutoscaler.builder(client).settings(settings(nebius)).start()) {
        whileKubeletsWork(
            nebius,
            cluster,
            () ->
                assertThat(cluster.pods("train"))
                    .hasSize(4)
                    .allMatch(pod -> pod.getSpec().getNodeName() != null));
        assertThat(nebius.nodes()).extracting(EmulatedNode::groupId).containsExactly(dear, dear);
        cluster.awaitRunning("train", 4);
        cluster.awaitEvent(".* FailedToScaleUpGroup: " + cheap + ": .*capacity.*");

        cluster.replicas("train", 0, "nvidia.com/gpu: 4");

        whileKubeletsWork(
            nebius,
            cluster,
            () -> {
              assertThat(cluster.nodes()).isEmpty();
              assertThat(List.of(nebius.group(cheap), nebius.group(dear)))
                  .allSatisfy(
                      group -> {
                        assertThat(group.target()).isZero();
                        assertThat(group.instances()).isEmpty();
                      });
            });
        assertThat(autoscaler.health().problems()).isEmpty();
      }
    }
  }

  private static Settings settings(NebiusEmulator nebius) {
    return Settings.of(nebius.providerSettings())
        .overriddenBy(
            Settings.of(
                Map.of(
                    "provider.cache-time", "1s",
                    "provider.groups.cheap", Map.of("max-size", 4, "price-per-hour", 20),
                    "provider.groups.dear", Map.of("max-size", 4, "price-per-hour", 30),
                    "kubernetes.namespace", "nodekeel",
                    "cloud.busy-refresh-interval", "1s",
                    "scale-down.settle-time", "1s",
                    "group-defaults.unneeded-time", "3s")));
  }

  /**
   * Waits for the assertion, while Nodes follow the emulator's instances and pods start and end.
   */
  private static void whileKubeletsWork(
      NebiusEmulator nebius, LiveCluster cluster, Runnable assertion) {
    LiveCluster.eventually()
        .untilAsserted(
            () -> {
              cluster.playKubelets(
                  Lists.transform(nebius.nodes(), NebiusEndToEndTest::machine), "train");
              assertThat(cluster.pods("train"))
                  .allMatch(pod -> pod.getStatus().getPhase().equals("Running"));
              assertion.run();
            });
  }

  static LiveCluster.Machine machine(EmulatedNode node) {
    return new LiveCluster.Machine(
        node.name(),
        node.providerId(),
        node.labels(),
        node.vcpus(),
        node.memoryGib() * 1024L,
        node.gpus());
  }
}
