package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkState;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.externalgrpc.ExternalGrpcBridge;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.kubernetes.KubernetesCluster;
import io.nodekeel.simulator.internal.cloud.Machine;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * The simulated cloud, driven either by Nodekeel or by whoever connects to the bridge. It reports
 * on standard output in lines that {@link CloudProcessHandle} reads, and ends with its standard
 * input.
 */
public final class CloudProcess {
  static final String GROUPS_FILE = "groups.csv";
  static final String SETTINGS_FILE = "nodekeel.yaml";

  private CloudProcess() {}

  /**
   * Takes the number of machines that each group starts with, and for Nodekeel a kubeconfig and a
   * number of warm-up plans.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    Clock clock = Clock.systemUTC();
    SimulatedCloud cloud = new SimulatedCloud(clock);
    GroupsFile.read(Path.of(GROUPS_FILE))
        .forEach(group -> cloud.addGroup(group).raiseTo(Integer.parseInt(args[0])));
    cloud.observe(new Reports());
    if (args.length > 1) {
      Config config = Config.fromKubeconfig(Files.readString(Path.of(args[1])));
      try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
        Settings settings = SettingsFile.read(Path.of(SETTINGS_FILE));
        warmUp(cloud, client, settings, Integer.parseInt(args[2]));
        runNodekeel(cloud, client, settings);
      }
    } else {
      Settings settings =
          Settings.of(
              Map.of("externalgrpc.address", "127.0.0.1:0", "externalgrpc.plaintext", true));
      try (ExternalGrpcBridge bridge = ExternalGrpcBridge.start(cloud, settings, clock)) {
        report("port", bridge.port());
        awaitEndOfInput();
      }
    }
  }

  /**
   * Warms up the JIT compiler. Each plan is a new autoscaler's, so only compiled code carries over.
   */
  private static void warmUp(
      SimulatedCloud cloud, KubernetesClient client, Settings settings, int times)
      throws IOException, InterruptedException {
    if (times == 0) {
      return;
    }
    try (KubernetesCluster cluster =
        KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC())) {
      Wait.until("the cluster has been read", () -> cluster.observe().isPresent());
      for (int i = 0; i < times; i++) {
        try (Autoscaler autoscaler =
            Autoscaler.builder().cluster(cluster).provider(cloud).settings(settings).build()) {
          checkState(!autoscaler.plan().plan().actions().isEmpty(), "a rehearsal planned nothing");
        }
      }
    }
  }

  @SuppressWarnings("try") // The autoscaler runs for as long as it is open.
  private static void runNodekeel(SimulatedCloud cloud, KubernetesClient client, Settings settings)
      throws IOException {
    TimedScheduler passes = new TimedScheduler();
    try (KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(client)
            .settings(settings)
            .engine(engine -> engine.provider(cloud).scheduler(passes))
            .start()) {
      awaitEndOfInput();
    } finally {
      passes.shutdownNow();
    }
  }

  private static void awaitEndOfInput() throws IOException {
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  private static void report(String kind, Object value) {
    System.out.println(System.currentTimeMillis() + " " + kind + " " + value);
  }

  private static final class Reports implements Machine.Observer {
    @Override
    public void requested(Machine machine) {
      report("requested", machine.name());
    }

    @Override
    public void removed(Machine machine) {
      report("removed", machine.name());
    }
  }

  /** Each of its tasks is a whole pass of the engine. */
  private static final class TimedScheduler extends ScheduledThreadPoolExecutor {
    private long startNanos;

    TimedScheduler() {
      super(1);
      setRemoveOnCancelPolicy(true);
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
      startNanos = System.nanoTime();
    }

    @Override
    protected void afterExecute(Runnable task, Throwable failure) {
      report("pass", (System.nanoTime() - startNanos) / 1e6);
    }
  }
}
