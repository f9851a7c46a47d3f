package io.nodekeel.cli.status;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.options.KubeconfigOption;
import io.nodekeel.cli.output.Json;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.leader.Identity;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints what the leader last wrote to its status ConfigMap. */
@Command(
    name = "status",
    description =
        "Prints a running autoscaler's groups, cost, waiting pods and problems, and the savings that are switched off.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class StatusCommand implements Callable<Integer> {
  enum Format {
    TABLE,
    JSON
  }

  @Spec private CommandSpec spec;
  @Mixin private KubeconfigOption kubeconfig;

  @Option(names = "--config", paramLabel = "FILE", description = ConfigFile.DESCRIPTION)
  private @Nullable Path config;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Where it runs. Otherwise kubernetes.namespace, or any namespace.")
  private @Nullable String namespace;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Its kubernetes.name, or its Helm release; nodekeel by default.")
  private @Nullable String name;

  @Option(
      names = "--output",
      paramLabel = "table|json",
      description = "The form of the result; table by default.")
  private Format format = Format.TABLE;

  @Override
  public Integer call() throws IOException {
    Settings settings = settings();
    List<StatusMap> found;
    try (KubernetesClient client = kubeconfig.connectFromAnywhere()) {
      found = StatusMap.find(client, settings);
    } catch (KubernetesClientException e) {
      return fail("the status cannot be read: " + ApiServer.describe(e));
    }
    if (found.isEmpty()) {
      return fail(
          "there is no ConfigMap "
              + StatusMap.nameFor(settings)
              + ". Check --namespace and --name; a dry run writes none");
    } else if (found.size() > 1) {
      throw new InputException(
          "several namespaces have an autoscaler; give --namespace with one of "
              + found.stream().map(StatusMap::namespace).collect(joining(", ")));
    }
    return print(found.get(0), Instant.now());
  }

  private int print(StatusMap status, Instant now) throws IOException {
    if (status.report().isMissingNode()) {
      return fail(
          "the status in namespace "
              + status.namespace()
              + " is malformed, or of a later release than this command");
    }
    PrintWriter out = spec.commandLine().getOut();
    if (format == Format.JSON) {
      Map<String, Object> document = new LinkedHashMap<>();
      document.put("namespace", status.namespace());
      document.put("name", status.name());
      status.report().properties().forEach(field -> document.put(field.getKey(), field.getValue()));
      Json.print(out, document);
    } else {
      new StatusText(status, now, out).print();
    }
    return status.isCurrent(now)
        ? CommandLine.ExitCode.OK
        : fail("this report is out of date, so the autoscaler may not be running");
  }

  private Settings settings() {
    Settings.Builder options = Settings.builder();
    if (namespace != null) {
      options.put(StatusMap.NAMESPACE.key(), namespace, "--namespace");
    }
    if (name != null) {
      options.put(StatusMap.NAME.key(), name, "--name");
    }
    Settings given = options.build();
    given.validate(Identity.SETTINGS);
    return ConfigFile.read(config).overriddenBy(given);
  }

  private int fail(String cause) {
    spec.commandLine().getOut().flush();
    spec.commandLine().getErr().println("nodekeel: " + cause);
    return CommandLine.ExitCode.SOFTWARE;
  }
}
