package io.nodekeel.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.manifest.BadInputException;
import io.nodekeel.cli.manifest.Inputs;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code plan} gets a cluster from: dumps, or a kubeconfig's current context. */
final class ClusterOptions {
  private static final int MAX_MEBIBYTES = 1024;

  @Option(
      names = "--cluster",
      paramLabel = "FILE",
      description =
          "The output of kubectl get -o yaml or -o json: a file, a folder or -. May be repeated.")
  private List<String> dumps = new ArrayList<>();

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "In place of KUBECONFIG and ~/.kube/config.")
  private @Nullable Path kubeconfig;

  @Option(
      names = "--group-label",
      paramLabel = "LABEL",
      description =
          "The node label that names its group; " + NodeLabels.NODE_GROUP + " by default.")
  private @Nullable String groupLabel;

  boolean isAnyGiven() {
    return !dumps.isEmpty() || kubeconfig != null || groupLabel != null;
  }

  String groupLabel() {
    return requireNonNullElse(groupLabel, NodeLabels.NODE_GROUP);
  }

  /** Bad input throws {@link InputException}, and a cluster that fails {@link IOException}. */
  ClusterDump read(Settings settings, Clock clock) throws IOException {
    if (dumps.isEmpty()) {
      try (KubernetesClient client = connect()) {
        return ClusterDump.take(client, settings, clock);
      }
    }
    if (kubeconfig != null) {
      throw new InputException("--cluster cannot be used with --kubeconfig");
    }
    ClusterDump.Builder dump = ClusterDump.builder(settings, clock);
    Inputs inputs;
    try {
      inputs = new Inputs(System.in, dumps, MAX_MEBIBYTES, manifest -> add(dump, manifest));
    } catch (OutOfMemoryError e) {
      throw new InputException(
          "the dump does not fit in memory; split it into several files, or set JAVA_OPTS=-Xmx4g");
    }
    if (!inputs.failures().isEmpty()) {
      throw new InputException(String.join("\n", inputs.failures()));
    }
    if (dump.isEmpty()) {
      throw new InputException(
          String.join(", ", dumps)
              + ": there is no Node or Pod in it; dump at least kubectl get nodes,pods -A -o yaml");
    }
    return dump.build();
  }

  private static void add(ClusterDump.Builder dump, Inputs.Manifest manifest)
      throws BadInputException {
    try {
      dump.add((Map<?, ?>) requireNonNull(manifest.node().value()));
    } catch (IllegalArgumentException e) {
      throw new BadInputException(manifest.node().position(), String.valueOf(e.getMessage()));
    }
  }

  /** Never falls back on a pod's service account or a default address, as the client would. */
  private KubernetesClient connect() {
    List<Path> files =
        kubeconfig != null
            ? List.of(kubeconfig)
            : Config.getKubeconfigFilenames().stream().map(Path::of).toList();
    String names = files.stream().map(Path::toString).collect(joining(", "));
    if (files.stream().noneMatch(Files::isRegularFile)) {
      throw new InputException(
          "there is no kubeconfig at " + names + "; give --kubeconfig, --cluster or --jobs");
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
}
