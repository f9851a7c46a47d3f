package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import org.junit.jupiter.api.Test;

@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class RunDrainTest extends DeploymentWithDrains {
  @Test
  void aBudgetBlocksADrainAndThenAllowsIt() {
    String node = stallADrain("web");

    release("web");

    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.nodes()).doesNotContain(node));
    assertThat(cluster.awaitRunning("web", 2)).isSubsetOf(cluster.nodes());
  }
}
