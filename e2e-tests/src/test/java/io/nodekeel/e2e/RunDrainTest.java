package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Drains under a disruption budget, across a change of leader. */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class RunDrainTest extends RunningDeployment {
  private static final String GATED = "schedulingGates: [{name: test/hold}]";

  @BeforeAll
  void fillMostOfOneNode() {
    cluster.replicas("anchor", 1, "cpu: 13");
    cluster.awaitRunning("anchor", 1);
  }

  @Test
  @Order(1)
  void aBudgetBlocksADrainAndThenAllowsIt() throws IOException {
    second = new Replica(config, cluster.kubeconfigOf("nodekeel"));
    String node = stallADrain("web");

    release("web");

    LiveCluster.eventually().untilAsserted(() -> assertThat(cluster.nodes()).doesNotContain(node));
    assertThat(cluster.awaitRunning("web", 2)).isSubsetOf(cluster.nodes());
    cluster.replicas("web", 0, "cpu: 1");
    LiveCluster.eventually().until(() -> cluster.pods("web").isEmpty());
  }

  @Test
  @Order(2)
  void theStandbyTakesOverFromALeaderKilledInMidDrain() throws IOException {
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
  @Order(3)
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

  /** Leaves a node tainted, with one pod of two evicted and the other held by their budget. */
  private String stallADrain(String app) {
    cluster.replicas("filler", 1, "cpu: 3");
    cluster.awaitRunning("filler", 1);
    budget(app, 0);
    cluster.replicas(app, 2, "cpu: 1");
    String node = cluster.awaitRunning(app, 2).get(0);
    cluster.replicas(app, 2, "cpu: 1", GATED);
    cluster.replicas("filler", 0, "cpu: 3");
    cluster.awaitEvent(
        "Node " + node + " ScaleDownBlocked: Disruption budget default/" + app + " .*");
    assertThat(cluster.taintKeys(node)).isEmpty();

    budget(app, 1);

    assertThat(cluster.awaitRunning(app, 1)).containsExactly(node);
    cluster.awaitEvent("Pod " + app + "-\\w+ ScaleDown: .*");
    assertThat(cluster.taintKeys(node)).containsExactly(Taint.OWN_KEY);
    assertThat(cluster.awaitRunning(app, 1)).containsExactly(node);
    return node;
  }

  /** Lets the evicted pod's replacement start, which refills the budget. */
  private void release(String app) {
    cluster.replicas(app, 2, "cpu: 1");
    cluster.pods(app).stream()
        .filter(pod -> !pod.getSpec().getSchedulingGates().isEmpty())
        .forEach(pod -> cluster.admin.resource(pod).delete());
  }

  private void budget(String app, int maxUnavailable) {
    cluster.apply(
        """
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: %1$s, namespace: default}
        spec: {maxUnavailable: %2$d, selector: {matchLabels: {app: %1$s}}}
        """
            .formatted(app, maxUnavailable));
  }
}
