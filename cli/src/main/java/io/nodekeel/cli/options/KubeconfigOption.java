package io.nodekeel.cli.options;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.simulator.InputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which live cluster a command works on. */
public final class KubeconfigOption {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "In place of KUBECONFIG and ~/.kube/config.")
  private @Nullable Path kubeconfig;

  boolean isGiven() {
    return kubeconfig != null;
  }

  /** For a command that may run in a pod: without any kubeconfig, it uses the pod's account. */
  public KubernetesClient connectFromAnywhere() {
    boolean serverIsNamed =
        System.getenv("KUBERNETES_SERVICE_HOST") != null
            || System.getenv("KUBERNETES_MASTER") != null;
    return kubeconfig == null && serverIsNamed && files().stream().noneMatch(Files::isRegularFile)
        ? new KubernetesClientBuilder().build()
        : connect("--kubeconfig");
  }

  /**
   * Never falls back on a pod's service account or a default address, as the client would.
   *
   * @param remedy the options to suggest if there is no kubeconfig
   */
  KubernetesClient connect(String remedy) {
    List<Path> files = files();
    String names = files.stream().map(Path::toString).collect(joining(", "));
    if (files.stream().noneMatch(Files::isRegularFile)) {
      throw new InputException("there is no kubeconfig at " + names + "; give " + remedy);
    }
    try {
      Config config =
          kubeconfig != null
              ? Config.fromKubeconfig(kubeconfig.toFile())
              : Config.autoConfigure(null);
      if (config.getCurrentContext() != null
          && !config.getMasterUrl().equals(Config.empty().getMasterUrl())) {
        return new KubernetesClientBuilder().withConfig(config).build();
      }
    } catch (RuntimeException e) {
      // The parser's message would quote the file, which holds credentials.
      throw new InputException(
          names + ": not a valid kubeconfig, or its certificates cannot be read");
    }
    throw new InputException(
        names
            + ": there is no current context with a server; choose one with kubectl config use-context");
  }

  private List<Path> files() {
    return kubeconfig != null
        ? List.of(kubeconfig)
        : Config.getKubeconfigFilenames().stream().map(Path::of).toList();
  }
}
