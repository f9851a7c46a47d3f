package io.nodekeel.cli.run;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.logging.ServiceLog;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.options.KubeconfigOption;
import io.nodekeel.cli.process.Endpoints;
import io.nodekeel.cli.process.Service;
import io.nodekeel.kubernetes.Health;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.kubernetes.internal.fake.FakeFleet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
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
  public static final ImmutableList<Setting<?>> SETTINGS =
      ImmutableList.of(Endpoints.ADDRESS, ServiceLog.FORMAT);

  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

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
    ServiceLog.start();
    SettingsWatcher watcher = new SettingsWatcher(config);
    Settings settings = settings();
    ServiceLog.configure(settings);
    WarmUp.startInBackground();
    try (Service service = new Service();
        KubernetesClient client = kubeconfig.connectFromAnywhere();
        Endpoints endpoints = Endpoints.bind(settings)) {
      service.catchSignals();
      run(client, settings, watcher, endpoints, service);
      return 0;
    } catch (KubernetesClientException e) {
      spec.commandLine()
          .getErr()
          .println(
              "nodekeel: the cluster cannot be used: " + Throwables.getRootCause(e).getMessage());
      return CommandLine.ExitCode.SOFTWARE;
    }
  }

  private void run(
      KubernetesClient client,
      Settings settings,
      SettingsWatcher watcher,
      Endpoints endpoints,
      Service service)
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
      service.repeatUntilSignal(
          POLL_INTERVAL, () -> watcher.poll(() -> reload(autoscaler, settings)));
    }
  }

  private boolean reload(KubernetesAutoscaler autoscaler, Settings first) {
    AtomicReference<Settings> read = new AtomicReference<>(first);
    try {
      autoscaler.reload(() -> read.updateAndGet(old -> changedSettings(first)));
    } catch (RuntimeException e) {
      // The autoscaler has logged the cause, and has it among its problems.
      return false;
    }
    ServiceLog.configure(requireNonNull(read.get()));
    return true;
  }

  private Settings changedSettings(Settings first) {
    Settings next = settings();
    if (!next.get(Endpoints.ADDRESS).equals(first.get(Endpoints.ADDRESS))) {
      throw new ConfigException("setting 'http.address' can be changed only by a restart");
    } else if (FakeFleet.suits(next) != FakeFleet.suits(first)) {
      throw new ConfigException(
          "setting 'provider.name' can be changed to or from simulated only by a restart");
    }
    return next;
  }

  private static Endpoints.Reply judge(Health health, Predicate<Health> test) {
    return new Endpoints.Reply(test.test(health), health + "\n");
  }

  private Settings settings() {
    Settings settings = ConfigFile.read(config);
    // The engine knows the key, but not its values.
    settings.get(ServiceLog.FORMAT);
    return dryRun
        ? settings.overriddenBy(Settings.builder().put("dry-run", "true", "--dry-run").build())
        : settings;
  }
}
