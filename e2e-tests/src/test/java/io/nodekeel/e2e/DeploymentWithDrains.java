package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Taint;
import org.junit.jupiter.api.BeforeAll;

/** A deployment with one nearly full node, on which a test can stop a drain half way. */
abstract class DeploymentWithDrains extends RunningDeployment {
  private static final String GATED = "schedulingGates: [{name: test/hold}]";

  @BeforeAll
  void fillMostOfOneNode() {
    cluster.replicas("anchor", 1, "cpu: 13");
    cluster.awaitRunning("anchor", 1);
  }

  /** Leaves a node tainted, with one pod of two evicted and the other held by their budget. */
  String stallADrain(String app) {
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
    assertThat(cluster.taintKeys(node))
        .containsExactly(Taint.OWN_KEY, "ToBeDeletedByClusterAutoscaler");
    assertThat(cluster.awaitRunning(app, 1)).containsExactly(node);
    return node;
  }

  /** Lets the evicted pod's replacement start, which refills the budget. */
  void release(String app) {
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
