package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.fixtures.Metrics;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The live view of what a real scheduler does, through watches that the server soon ends. */
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LiveSchedulerTest {
  private volatile Instant now = Instant.now();
  private ControlPlane plane;
  private KubernetesClient client;
  private KubernetesCluster cluster;

  @BeforeAll
  void start() {
    plane =
        ControlPlane.builder()
            .withScheduler()
            .withFlags(Component.API_SERVER, "--min-request-timeout=1")
            .start();
    client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();
    InstantSource time = () -> now;
    cluster = KubernetesCluster.start(client, Settings.EMPTY, time.withZone(ZoneOffset.UTC));
    eventually().until(() -> cluster.trouble().isEmpty());
  }

  @AfterAll
  void stop() {
    cluster.close();
    client.close();
    plane.close();
  }

  @Test
  void aPreemptorWhoseVictimNeverEndsIsPendingAgainWithTheSchedulersWords() throws IOException {
    Stream.of(
            node("only"),
            object("scheduling.k8s.io/v1", "PriorityClass", "urgent", "value: 1000"),
            pod("victim", on("only"), asking("cpu: '16'")))
        .forEach(object -> client.resource(object).create());
    eventually()
        .until(
            () ->
                client.resource(pod("urgent", "spec: {priorityClassName: urgent}")).create()
                    != null);
    eventually()
        .untilAsserted(
            () ->
                assertThat(cluster.observe().orElseThrow().nodes().get(0).pods())
                    .extracting(Pod::mobility)
                    .containsExactly(Pod.Mobility.PROTECTED, Pod.Mobility.TERMINATING));
    assertThat(cluster.readNode("test://only").orElseThrow().pods()).hasSize(2);

    // No kubelet confirms the victim's end.
    now = now.plus(Duration.ofMinutes(5));

    Pod urgent =
        eventually().until(() -> cluster.observe().orElseThrow().pendingPods().get(0), pod -> true);
    assertThat(urgent.schedulerMessage().orElseThrow()).contains("Insufficient cpu");
    assertThat(urgent.unschedulableSince().orElseThrow()).isAfterOrEqualTo(urgent.createdAt());
    assertThat(
            client
                .pods()
                .inNamespace("default")
                .withName("urgent")
                .get()
                .getStatus()
                .getNominatedNodeName())
        .isEqualTo("only");
    assertThat(cluster.readNode("test://only").orElseThrow().pods())
        .extracting(Pod::id)
        .containsExactly("default/victim");
  }

  @Test
  void theServersTimeoutOfAWatchIsNoTrouble() {
    Set<String> troubles = new HashSet<>();

    eventually()
        .until(
            () -> {
              cluster.trouble().ifPresent(troubles::add);
              if (cluster.observe().isEmpty()) {
                troubles.add("The view is withheld.");
              }
              return endedWatchesOfDaemonSets() >= 2;
            });

    assertThat(troubles).isEmpty();
  }

  private long endedWatchesOfDaemonSets() {
    return Metrics.requests(client, "resource=\"daemonsets\"", "verb=\"WATCH\"");
  }
}
