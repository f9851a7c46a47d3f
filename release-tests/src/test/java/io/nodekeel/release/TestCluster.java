package io.nodekeel.release;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import org.awaitility.Awaitility;

/** A real control plane, which hosts share. */
final class TestCluster implements AutoCloseable {
  final ControlPlane plane = ControlPlane.builder().withScheduler().start();
  final KubernetesClient admin =
      new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();

  /** Tries again while a new CRD is not yet served. */
  void apply(String yaml) {
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                admin
                    .resourceList(yaml)
                    .items()
                    .forEach(object -> admin.resource(object).forceConflicts().serverSideApply()));
  }

  void applyExample(String file) throws IOException {
    apply(Files.readString(Library.ROOT.resolve("examples").resolve(file)));
  }

  @Override
  public void close() {
    admin.close();
    plane.close();
  }
}
