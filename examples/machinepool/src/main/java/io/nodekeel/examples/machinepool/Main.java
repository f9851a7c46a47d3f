package io.nodekeel.examples.machinepool;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.MachinePoolController;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs the controller against the current kubeconfig, with settings from {@code NODEKEEL_*}
 * variables. With the argument {@code crd}, prints the CRD instead.
 */
public final class Main {
  private static final int CHECK_SECONDS = 10;

  /** About two minutes, since a watch is also unhealthy while it reconnects. */
  private static final int FAILED_CHECKS = 12;

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    if (List.of(args).equals(List.of("crd"))) {
      System.out.print(new KubernetesSerialization().asYaml(GcpMachinePool.definition()));
    } else {
      System.err.println(
          "machinepool: " + (args.length == 0 ? runUntilFailure() : "the only argument is 'crd'"));
      System.exit(1);
    }
  }

  /** A signal may end the process at any point: the next one carries on. */
  private static String runUntilFailure() throws InterruptedException {
    try (KubernetesClient client = new KubernetesClientBuilder().build();
        MachinePoolController controller =
            MachinePoolController.start(client, Settings.fromEnvironment(System.getenv()))) {
      for (int failed = 0;
          failed < FAILED_CHECKS;
          failed = controller.isHealthy() ? 0 : failed + 1) {
        TimeUnit.SECONDS.sleep(CHECK_SECONDS);
      }
      return "a watch has stopped";
    } catch (ConfigException | IllegalStateException | KubernetesClientException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
