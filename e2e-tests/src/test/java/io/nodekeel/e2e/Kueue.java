package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceConversionBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/**
 * A real Kueue as a process of its own. Its only listener is that of its webhooks, on loopback.
 * They are not registered, so a Job has to be created suspended.
 */
final class Kueue implements AutoCloseable {
  private static final String CONFIG =
      """
      apiVersion: config.kueue.x-k8s.io/v1beta2
      kind: Configuration
      namespace: kueue-system
      health: {healthProbeBindAddress: "0"}
      metrics: {bindAddress: "0"}
      webhook: {host: 127.0.0.1, port: %d, certDir: "%s"}
      leaderElection: {leaderElect: false}
      featureGates: {VisibilityOnDemand: false}
      """;

  private final LiveCluster cluster;
  private final Path certificates;
  private final Path log;
  private final Process process;

  /** The CRD of ProvisioningRequests must be there already, since Kueue looks for it only once. */
  Kueue(LiveCluster cluster, Path binary, Path crds, Path folder) throws IOException {
    this.cluster = cluster;
    certificates = Files.createDirectory(folder.resolve("certificates"));
    log = folder.resolve("kueue.log");
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (Stream<Path> files = Files.list(crds)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".yaml")).toList()) {
        install(Files.readString(file), port);
      }
    }
    cluster.apply(
        """
        apiVersion: v1
        kind: Namespace
        metadata: {name: kueue-system}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: kueue-webhook-server-cert, namespace: kueue-system}
        """);
    Path config =
        Files.writeString(folder.resolve("kueue.yaml"), CONFIG.formatted(port, certificates));
    ProcessBuilder builder =
        new ProcessBuilder(binary.toString(), "--config", config.toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().clear();
    builder.environment().put("KUBECONFIG", cluster.plane.kubeconfigFile().toString());
    process = builder.start();
  }

  /** Mounts the certificate that Kueue makes, as a kubelet would, and waits until it runs. */
  void awaitStart() {
    LiveCluster.eventually()
        .failFast(() -> assertThat(process.isAlive()).as(Files.readString(log)).isTrue())
        .untilAsserted(
            () -> {
              Secret secret =
                  cluster
                      .admin
                      .secrets()
                      .inNamespace("kueue-system")
                      .withName("kueue-webhook-server-cert")
                      .require();
              for (String name : List.of("tls.key", "tls.crt")) {
                if (!Files.exists(certificates.resolve(name))) {
                  Files.write(
                      certificates.resolve(name),
                      Base64.getDecoder().decode(secret.getData().get(name)));
                }
              }
              assertThat(Files.readString(log)).contains("Serving webhook server");
            });
  }

  /** Kueue insists on a conversion webhook, which a CRD with one version never calls. */
  private void install(String yaml, int port) {
    CustomResourceDefinition crd =
        cluster.admin.getKubernetesSerialization().unmarshal(yaml, CustomResourceDefinition.class);
    crd.getSpec().getVersions().removeIf(version -> !version.getStorage());
    crd.getSpec()
        .setConversion(
            new CustomResourceConversionBuilder()
                .withStrategy("Webhook")
                .withNewWebhook()
                .withConversionReviewVersions("v1")
                .withNewClientConfig()
                .withUrl("https://127.0.0.1:" + port + "/convert")
                .endClientConfig()
                .endWebhook()
                .build());
    cluster.admin.resource(crd).create();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
