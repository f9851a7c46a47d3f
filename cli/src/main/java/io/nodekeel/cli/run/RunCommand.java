package io.nodekeel.cli.run;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.options.KubeconfigOption;
import io.nodekeel.cli.process.Endpoints;
import io.nodekeel.cli.process.Service;
import io.nodekeel.kubernetes.Health;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.kubernetes.internal.fake.FakeFleet;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs the autoscaler until the process is told to stop. */
@Command(
    name = "run",
    description =
        "Autoscales a cluster until it is stopped, and serves /metrics, /healthz and /readyz.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RunCommand implements Callable<Integer> {
  /** The keys that only this command reads. */
  public static final ImmutableList<Setting<?>> SETTINGS = ImmutableList.of(Endpoints.ADDRESS);

  @Spec private CommandSpec spec;
  @Mixin private KubeconfigOption kubeconfig;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      required = true,
      description = ConfigFile.DESCRIPTION)
  private Path config;

  @Option(names = "--dry-run", description = "Plans and reports, and changes nothing.")
  private boolean dryRun;

  @Override
  public Integer call() throws InterruptedException {
    Service.logVerbosely();
    Settings settings = settings();
    try (Service service = new Service();
        KubernetesClient client = kubeconfig.connectFromAnywhere();
        Endpoints endpoints = Endpoints.bind(settings)) {
      service.catchSignals();
      run(client, settings, endpoints, service);
      return 0;
    } catch (KubernetesClientException e) {
      spec.commandLine()
          .getErr()
          .println(
              "nodekeel: the cluster cannot be used: " + Throwables.getRootCause(e).getMessage());
      return CommandLine.ExitCode.SOFTWARE;
    }
  }

  private void run(KubernetesClient client, Settings settings, Endpoints endpoints, Service service)
      throws InterruptedException {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    KubernetesAutoscaler.Builder builder =
        KubernetesAutoscaler.builder(client).settings(settings).meters(meters);
    if (FakeFleet.suits(settings)) {
      builder.fakeNodes();
    }
    try (KubernetesAutoscaler autoscaler = builder.start()) {
      endpoints.serve(
          "health and metrics",
          Map.of(
              "/healthz", () -> judge(autoscaler.health(), Health::isLive),
              "/readyz", () -> judge(autoscaler.health(), Health::isReady),
              "/metrics", () -> new Endpoints.Reply(true, meters.scrape())));
      service.awaitSignal();
    }
  }

  private static Endpoints.Reply judge(Health health, Predicate<Health> test) {
    return new Endpoints.Reply(test.test(health), health + "\n");
  }

  private Settings settings() {
    Settings settings = ConfigFile.read(config);
    return dryRun
        ? settings.overriddenBy(Settings.builder().put("dry-run", "true", "--dry-run").build())
        : settings;
  }
}
