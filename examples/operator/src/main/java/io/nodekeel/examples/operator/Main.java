package io.nodekeel.examples.operator;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.javaoperatorsdk.operator.Operator;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.nio.file.Path;

/**
 * An operator and the autoscaler on one client. Run one replica: a brake holds only the replica
 * that it is given to.
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    KubernetesClient client = new KubernetesClientBuilder().build();
    KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(client)
            .settings(SettingsFile.read(Path.of("nodekeel.yaml")))
            .start();
    Operator operator =
        new Operator(config -> config.withKubernetesClient(client).withCloseClientOnStop(false));
    operator.register(new ReservationReconciler(autoscaler));
    operator.start();

    Runnable stop =
        () -> {
          try (client;
              autoscaler) {
            operator.stop();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop));
    Thread.currentThread().join();
  }
}
