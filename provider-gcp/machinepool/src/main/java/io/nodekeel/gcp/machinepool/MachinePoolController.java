package io.nodekeel.gcp.machinepool;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.gcp.internal.api.Connection;
import io.nodekeel.gcp.internal.api.ConnectionSettings;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import io.nodekeel.gcp.machinepool.internal.cloud.ComputeConnections;
import io.nodekeel.gcp.machinepool.internal.cluster.EventRecorder;
import io.nodekeel.gcp.machinepool.internal.cluster.ManagementCluster;
import io.nodekeel.gcp.machinepool.internal.reconcile.PoolReconciler;
import io.nodekeel.gcp.machinepool.internal.reconcile.Services;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.LoggerFactory;

/**
 * Keeps a managed instance group for each {@link GcpMachinePool} that has the label {@link
 * GcpMachinePool#MANAGED_LABEL}. It elects no leader: run one at a time, or tell each replica
 * whether it leads. Thread-safe.
 *
 * <pre>{@code
 * try (var controller = MachinePoolController.start(client, Settings.EMPTY)) {
 *   shutdown.await();
 * }
 * }</pre>
 */
public final class MachinePoolController implements AutoCloseable {
  private static final int THREADS = 8;
  private static final Duration SHORTEST = Duration.ofMillis(10);
  private static final Setting<String> NAMESPACE =
      Setting.text("namespace", "The one namespace to watch, in place of all.");
  private static final Setting<Duration> RESYNC =
      Setting.duration(
              "resync-interval", "How often a quiet pool is compared with the cloud.", SHORTEST)
          .withDefault("1m");
  private static final Setting<Duration> BUSY =
      Setting.duration(
              "busy-interval",
              "How often a changing pool is, and the first pause after a failure.",
              SHORTEST)
          .withDefault("5s");
  private static final Setting<String> RESOURCE_MANAGER =
      Setting.of(
              "resource-manager-endpoint",
              "Where tags are looked up.",
              "an https URL, or an http URL on loopback",
              Connection::endpointOf)
          .withDefault("https://cloudresourcemanager.googleapis.com");

  private final Operator operator;
  private final ComputeConnections connections;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS, new ThreadFactoryBuilder().setNameFormat("nodekeel-machinepool-%d").build());
  private final AtomicBoolean closed = new AtomicBoolean();

  private MachinePoolController(
      KubernetesClient client, Settings settings, Clock clock, Leadership leadership) {
    Connection connection = ConnectionSettings.read(settings);
    ManagementCluster kubernetes = new ManagementCluster(client, leadership);
    kubernetes.checkAccess(settings.find(NAMESPACE));
    connections = new ComputeConnections(kubernetes, connection, settings.get(RESOURCE_MANAGER));
    Services services =
        new Services(
            kubernetes,
            connections,
            PoolValidator.create(),
            new EventRecorder(client, clock),
            leadership,
            clock);
    Duration resync = settings.get(RESYNC);
    operator =
        new Operator(
            options ->
                options
                    .withKubernetesClient(client)
                    .withCloseClientOnStop(false)
                    .withExecutorService(threads)
                    .withReconciliationTerminationTimeout(Duration.ofSeconds(2))
                    // The SDK's own handler ends the JVM.
                    .withInformerStoppedHandler(
                        (informer, cause) -> {
                          if (cause != null) {
                            LoggerFactory.getLogger(MachinePoolController.class)
                                .error("A watch has stopped; restart the controller", cause);
                          }
                        }));
    operator.register(
        new PoolReconciler(services, resync, settings.get(BUSY)),
        options -> {
          options
              .withName("nodekeel-gcp-machine-pool")
              // The finalizer is ours to keep, as it is saved with the claim and waits out a pause.
              .withTriggerReconcilerOnAllEvents(true)
              .withGenerationAware(false)
              .withOnUpdateFilter(PoolReconciler::differsInInput)
              .withRetry(new GenericRetry().withoutMaxAttempts().setMaxInterval(resync.toMillis()));
          settings.find(NAMESPACE).ifPresent(options::settingNamespace);
        });
  }

  /**
   * Starts watching, and returns once the watches are in step.
   *
   * @param client of the management cluster; it stays open
   * @throws ConfigException if a setting is unknown or bad
   * @throws IllegalStateException if a CRD is missing or cannot be watched
   */
  public static MachinePoolController start(KubernetesClient client, Settings settings) {
    return start(client, settings, Clock.systemUTC());
  }

  /** As {@link #start(KubernetesClient, Settings)}, with the clock for conditions and drains. */
  public static MachinePoolController start(
      KubernetesClient client, Settings settings, Clock clock) {
    return start(client, settings, clock, () -> true);
  }

  /**
   * As {@link #start(KubernetesClient, Settings, Clock)}, for one of several replicas. A standby
   * watches and changes nothing, and takes up every pool within {@code busy-interval} of leading.
   *
   * @param leads asked before each pass and each change; must be quick and thread-safe
   */
  public static MachinePoolController start(
      KubernetesClient client, Settings settings, Clock clock, BooleanSupplier leads) {
    settings.validate(settings());
    MachinePoolController controller =
        new MachinePoolController(client, settings, clock, new Leadership(requireNonNull(leads)));
    try {
      controller.operator.start();
      return controller;
    } catch (RuntimeException e) {
      controller.close();
      throw new IllegalStateException(
          "cannot watch GCPMachinePools and their owners: "
              + Throwables.getRootCause(e).getMessage(),
          e);
    }
  }

  /** The keys that it reads. */
  public static ImmutableList<Setting<?>> settings() {
    return ImmutableList.<Setting<?>>builder()
        .addAll(ConnectionSettings.ALL)
        .add(NAMESPACE, RESYNC, BUSY, RESOURCE_MANAGER)
        .build();
  }

  /** Whether it runs and all of its watches do. For a liveness probe. */
  public boolean isHealthy() {
    return !closed.get() && operator.getRuntimeInfo().allEventSourcesAreHealthy();
  }

  /** Stops, and interrupts passes that do not end within seconds. Changes nothing in the cloud. */
  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      try {
        operator.stop();
      } finally {
        // The SDK leaves this one running, which would keep the host's JVM alive.
        operator
            .getConfigurationService()
            .getExecutorServiceManager()
            .scheduledExecutorService()
            .shutdownNow();
        threads.shutdownNow();
        connections.close();
      }
    }
  }
}
