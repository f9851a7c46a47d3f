package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class RunFailoverTest extends DeploymentWithDrains {
  @Test
  @Order(1)
  void theStandbyTakesOverFromALeaderKilledInMidDrain() throws IOException {
    second = new Replica(config, cluster.kubeconfigOf("nodekeel"));
    second.awaitReady("standing by");
    String node = stallADrain("api");

    first.kill();

    second.awaitReady("leading");
    cluster.awaitEvent("Node " + node + " ScaleDownFailed: .*half drained.*");
    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.taintKeys(node)).isEmpty());

    release("api");
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(cluster.nodes()).hasSize(1).doesNotContain(node));
    cluster.awaitRunning("api", 2);
    assertThat(second.log()).doesNotContainIgnoringCase("forbidden");
  }

  @Test
  @Order(2)
  void sigtermIsACleanStopThatFreesTheLease() throws InterruptedException {
    assertThat(second.stop()).isZero();

    assertThat(
            cluster
                .admin
                .leases()
                .inNamespace("nodekeel")
                .withName("nodekeel")
                .require()
                .getSpec()
                .getHolderIdentity())
        .isNullOrEmpty();
  }
}
