package io.nodekeel.cli.machinepools;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.logging.ServiceLog;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.options.KubeconfigOption;
import io.nodekeel.cli.process.Endpoints;
import io.nodekeel.cli.process.Service;
import io.nodekeel.cli.webhook.WebhookServer;
import io.nodekeel.cli.webhook.WebhookSettings;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.MachinePoolController;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs the GCPMachinePool controller and the webhook until the process is told to stop. */
@Command(
    name = "run-machine-pools",
    description =
        "Runs the GCPMachinePool controller until it is stopped, and serves /healthz, /readyz and a webhook that validates pools and KAI objects.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RunMachinePoolsCommand implements Callable<Integer> {
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Setting<Boolean> DRY_RUN = Setting.flag("dry-run", "Changes nothing.");

  @Spec private CommandSpec spec;
  @Mixin private KubeconfigOption kubeconfig;

  @Option(names = "--config", paramLabel = "FILE", description = ConfigFile.DESCRIPTION)
  private @Nullable Path config;

  @Option(
      names = "--webhook-only",
      description = "Serves the webhook without the controller, for a cluster without Cluster API.")
  private boolean webhookOnly;

  @Option(names = "--print-crd", description = "Prints the GCPMachinePool CRD, and exits.")
  private boolean printCrd;

  /** The keys that only this command reads. */
  public static ImmutableList<Setting<?>> settings() {
    ImmutableList.Builder<Setting<?>> all = ImmutableList.builder();
    MachinePoolController.settings()
        .forEach(setting -> all.add(setting.under(ControllerReplica.SECTION + ".")));
    return all.addAll(WebhookSettings.ALL).build();
  }

  @Override
  public Integer call() throws InterruptedException {
    if (printCrd) {
      spec.commandLine()
          .getOut()
          .print(new KubernetesSerialization().asYaml(GcpMachinePool.definition()));
      return 0;
    }
    ServiceLog.start();
    Settings settings = ConfigFile.read(config);
    ServiceLog.configure(settings);
    settings.section(ControllerReplica.SECTION).validate(MachinePoolController.settings());
    if (!webhookOnly && settings.find(DRY_RUN).orElse(false)) {
      throw new ConfigException(
          settings.origin(DRY_RUN).orElseThrow()
              + ": setting 'dry-run' must be false, because the controller has no dry run");
    }
    try (Service service = new Service();
        Endpoints endpoints = Endpoints.bind(settings);
        WebhookServer webhook =
            webhookOnly || WebhookSettings.areGiven(settings)
                ? WebhookServer.start(settings)
                : null;
        KubernetesClient client = webhookOnly ? null : kubeconfig.connectFromAnywhere();
        ControllerReplica replica =
            client == null ? null : new ControllerReplica(client, settings)) {
      service.catchSignals();
      run(Optional.ofNullable(replica), Optional.ofNullable(webhook), endpoints, service);
      return 0;
    } catch (KubernetesClientException e) {
      return fail(Throwables.getRootCause(e));
    } catch (IllegalStateException e) {
      return fail(e);
    }
  }

  private static void run(
      Optional<ControllerReplica> replica,
      Optional<WebhookServer> webhook,
      Endpoints endpoints,
      Service service)
      throws InterruptedException {
    Probes probes = new Probes(replica, webhook, Clock.systemUTC());
    endpoints.serve("probes", Map.of("/healthz", probes::liveness, "/readyz", probes::readiness));
    do {
      replica.ifPresent(ControllerReplica::campaign);
      webhook.ifPresent(WebhookServer::reloadCertificate);
    } while (!service.awaitSignal(TICK));
  }

  private int fail(Throwable cause) {
    spec.commandLine()
        .getErr()
        .println(
            "nodekeel: the cluster cannot be used: "
                + (cause.getMessage() == null ? cause : cause.getMessage()));
    return CommandLine.ExitCode.SOFTWARE;
  }
}
