package io.nodekeel.cli.options;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.manifest.BadInputException;
import io.nodekeel.cli.manifest.Inputs;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Where {@code plan} and {@code explain} get a cluster from: dumps, or a kubeconfig's current
 * context.
 */
public final class ClusterOptions {
  private static final int MAX_MEBIBYTES = 1024;

  @Option(
      names = "--cluster",
      paramLabel = "FILE",
      description =
          "The output of kubectl get -o yaml or -o json: a file, a folder or -. May be repeated.")
  private List<String> dumps = new ArrayList<>();

  @Mixin private KubeconfigOption kubeconfig = new KubeconfigOption();
  @Mixin private GroupLabelOption groupLabel = new GroupLabelOption();

  public boolean isAnyGiven() {
    return !dumps.isEmpty() || kubeconfig.isGiven() || groupLabel.isGiven();
  }

  public String groupLabel() {
    return groupLabel.label();
  }

  public boolean isLive() {
    return dumps.isEmpty();
  }

  public KubernetesClient connect() {
    return kubeconfig.connect("--kubeconfig or --cluster");
  }

  /** Bad input throws {@link InputException}, and a cluster that fails {@link IOException}. */
  public ClusterDump read(Settings settings, Clock clock) throws IOException {
    if (!isLive()) {
      return readDumps(settings, clock, object -> {});
    }
    try (KubernetesClient client = kubeconfig.connect("--kubeconfig, --cluster or --jobs")) {
      return ClusterDump.take(client, settings, clock);
    }
  }

  /** Reads the files of {@code --cluster}, and shows each object to {@code observer} too. */
  public ClusterDump readDumps(Settings settings, Clock clock, Consumer<Map<?, ?>> observer) {
    if (kubeconfig.isGiven()) {
      throw new InputException("--cluster cannot be used with --kubeconfig");
    }
    ClusterDump.Builder dump = ClusterDump.builder(settings, clock);
    Inputs inputs;
    try {
      inputs =
          Inputs.ofDump(System.in, dumps, MAX_MEBIBYTES, manifest -> add(dump, manifest, observer));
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
    if (!inputs.emptyFiles().isEmpty()) {
      throw new InputException(
          String.join(", ", inputs.emptyFiles())
              + ": there is nothing in it, so a part of the cluster may be missing; make it again");
    }
    return dump.build();
  }

  private static void add(
      ClusterDump.Builder dump, Inputs.Manifest manifest, Consumer<Map<?, ?>> observer)
      throws BadInputException {
    try {
      Map<?, ?> object = (Map<?, ?>) requireNonNull(manifest.node().value());
      dump.add(object);
      observer.accept(object);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(manifest.node().position(), String.valueOf(e.getMessage()));
    }
  }
}
