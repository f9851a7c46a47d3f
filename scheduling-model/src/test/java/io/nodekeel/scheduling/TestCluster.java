package io.nodekeel.scheduling;

import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.scheduling.client.KaiClient;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.time.Duration;
import java.util.List;

/** A real API server with a set of CRDs, and a client for it. */
public record TestCluster(ControlPlane plane, KubernetesClient client) implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  public static TestCluster start(List<CustomResourceDefinition> crds, String... apiServerFlags) {
    ControlPlane plane =
        ControlPlane.builder().withFlags(Component.API_SERVER, apiServerFlags).start();
    TestCluster cluster = new TestCluster(plane, connect(plane.kubeconfig()));
    cluster.install(crds);
    return cluster;
  }

  public static KubernetesClient connect(String kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig);
    config.setNoProxy(new String[] {"127.0.0.1"});
    config.setRequestRetryBackoffLimit(1); // Ten retries make each refusal take 19 seconds.
    config.setRequestTimeout((int) PATIENCE.toMillis());
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  public void install(List<CustomResourceDefinition> crds) {
    crds.forEach(crd -> client.resource(crd).create());
    for (CustomResourceDefinition crd : crds) {
      var kind =
          Kinds.ALL.stream()
              .filter(
                  type -> HasMetadata.getFullResourceName(type).equals(crd.getMetadata().getName()))
              .findFirst()
              .orElseThrow();
      await().atMost(PATIENCE).until(() -> kai().serves(kind));
    }
  }

  public KaiClient kai() {
    return KaiClient.over(client);
  }

  @Override
  public void close() {
    try (plane) {
      client.close();
    }
  }
}
