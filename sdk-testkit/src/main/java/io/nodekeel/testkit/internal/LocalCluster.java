package io.nodekeel.testkit.internal;

import io.nodekeel.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** Runs a command beside a control plane of its own, for {@code bin/local-cluster}. */
public final class LocalCluster {
  private LocalCluster() {}

  /**
   * The arguments are the kubeconfig to write, and then the command, which gets it as {@code
   * KUBECONFIG}.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path kubeconfig = Path.of(args[0]).toAbsolutePath();
    int status;
    try (ControlPlane plane =
        ControlPlane.builder()
            .withScheduler()
            .withControllerManager(
                "job-controller",
                "deployment-controller",
                "replicaset-controller",
                "disruption-controller",
                "namespace-controller",
                "garbage-collector-controller",
                "pod-garbage-collector-controller")
            .start()) {
      // It holds the admin's token, and a temporary file is readable by its owner alone.
      Path written = Files.createTempFile(kubeconfig.getParent(), "kubeconfig", "");
      Files.move(
          Files.writeString(written, plane.kubeconfig()),
          kubeconfig,
          StandardCopyOption.REPLACE_EXISTING);
      kubeconfig.toFile().deleteOnExit();
      System.err.println(
          "Kubernetes is ready at " + plane.url() + ". Its kubeconfig is " + args[0] + ".");

      ProcessBuilder command =
          new ProcessBuilder(List.of(args).subList(1, args.length)).inheritIO();
      command.environment().keySet().removeIf(name -> name.startsWith("KUBERNETES_"));
      command.environment().put("KUBECONFIG", kubeconfig.toString());
      Process process = command.start();
      // The control plane ends at the same moment, so there is no lease to give back.
      Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
      status = process.waitFor();
    }
    System.exit(status);
  }
}
