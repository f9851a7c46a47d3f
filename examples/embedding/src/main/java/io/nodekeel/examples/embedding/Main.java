package io.nodekeel.examples.embedding;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.nio.file.Path;

/** Autoscales the cluster of the current kubeconfig, as {@code ./nodekeel.yaml} says. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    // region embedding
    KubernetesClient client = new KubernetesClientBuilder().build();
    KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(client)
            .settings(SettingsFile.read(Path.of("nodekeel.yaml")))
            .start();

    // Closing frees the lease, so that another replica takes over at once.
    Runtime.getRuntime().addShutdownHook(new Thread(autoscaler::close));
    Thread.currentThread().join();
    // endregion
  }
}
