package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** It has a control plane of its own, since other hosts would take its nodes for room. */
@RequiresControlPlane
class SimulatedExampleIT {
  @Test
  void theGroupsMinimumJoinsAsAFakeNode(@TempDir Path folder) throws Exception {
    Path example = Library.ROOT.resolve("examples/embedding");
    for (String file : List.of("simulated.yaml", "groups.csv")) {
      Files.copy(example.resolve(file), folder.resolve(file));
    }
    Jdk jdk = Jdk.current();
    try (ControlPlane plane = ControlPlane.builder().start();
        KubernetesClient admin =
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(plane.kubeconfig()))
                .build();
        Program host =
            new Program(
                jdk,
                folder,
                Map.of("KUBECONFIG", plane.kubeconfigFile().toString()),
                jdk.java(),
                "-cp",
                example.resolve("target/embedding.jar"),
                "io.nodekeel.examples.embedding.Simulated")) {
      host.eventually(
          () ->
              assertThat(admin.nodes().list().getItems())
                  .map(node -> node.getSpec().getProviderID())
                  .containsExactly("simulated://l4-1"));
    }
  }
}
