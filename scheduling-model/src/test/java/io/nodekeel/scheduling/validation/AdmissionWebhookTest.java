package io.nodekeel.scheduling.validation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.TestCluster;
import io.nodekeel.scheduling.client.KaiClient;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueStatus;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Mounts the handler on the JDK's own server, and lets a real API server call it. */
@RequiresControlPlane
class AdmissionWebhookTest {

  @Test
  void theApiServerObeysTheHandler() throws IOException {
    try (TestCluster cluster =
        TestCluster.start(List.of(KaiCrds.of(Queue.class), KaiCrds.of(PodGroup.class)))) {
      HttpsServer server = serve(cluster.plane(), AdmissionHandler.of(KaiValidator.create()));
      try {
        register(cluster, server.getAddress().getPort());
        KaiClient kai = cluster.kai();
        await()
            .atMost(TestCluster.PATIENCE)
            .untilAsserted(
                () ->
                    assertThatThrownBy(
                            () ->
                                kai.podGroups()
                                    .resource(Fixtures.podGroup("subGroups: [{name: a}]"))
                                    .dryRun()
                                    .create())
                        .hasMessageContaining("denied the request: spec.subGroups[0].minMember"));

        assertThat(
                kai.podGroups()
                    .resource(Fixtures.podGroup("minSubGroup: 3"))
                    .create()
                    .getMetadata()
                    .getUid())
            .isNotEmpty();
        assertThatThrownBy(cluster.client().resource(Fixtures.pod("gpu-fraction=1.5"))::create)
            .hasMessageContaining("between 0 and 1");

        Queue parent = kai.queues().resource(Fixtures.queue("org", null, 1, 1)).create();
        parent.setStatus(QueueStatus.builder().setChildQueues(List.of("team")).build());
        kai.queues().resource(parent).updateStatus();
        assertThatThrownBy(kai.queues().withName("org")::delete)
            .hasMessageContaining("child queues team");
      } finally {
        server.stop(0);
      }
    }
  }

  private static HttpsServer serve(ControlPlane plane, AdmissionHandler handler)
      throws IOException {
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(plane.sslContext()));
    server.createContext(
        "/validate",
        exchange -> {
          try (exchange) {
            byte[] answer =
                handler
                    .handle(new String(exchange.getRequestBody().readAllBytes(), UTF_8))
                    .getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
          }
        });
    server.start();
    return server;
  }

  private static void register(TestCluster cluster, int port) {
    String certificate =
        Base64.getEncoder().encodeToString(cluster.plane().certificatePem().getBytes(UTF_8));
    cluster
        .client()
        .resource(
            """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: kai}
        webhooks:
        - name: kai.example.com
          admissionReviewVersions: [v1]
          sideEffects: None
          timeoutSeconds: 30
          clientConfig: {url: "https://127.0.0.1:%s/validate", caBundle: "%s"}
          rules:
          - apiGroups: ["", scheduling.run.ai]
            apiVersions: ["*"]
            operations: ["*"]
            resources: [pods, podgroups, queues]
        """
                .formatted(port, certificate))
        .create();
  }
}
