package io.nodekeel.examples.embedding;

import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.nio.file.Path;

/**
 * As {@link Main}, without a cloud: the machines of {@code ./simulated.yaml} join the cluster of
 * the current kubeconfig as fake nodes.
 */
public final class Simulated {
  private Simulated() {}

  public static void main(String[] args) throws InterruptedException {
    KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(new KubernetesClientBuilder().build())
            .settings(SettingsFile.read(Path.of("simulated.yaml")))
            .fakeNodes()
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(autoscaler::close));
    Thread.currentThread().join();
  }
}
