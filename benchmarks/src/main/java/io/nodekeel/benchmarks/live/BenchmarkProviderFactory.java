package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkState;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Plugs the {@link ReportingCloud} into {@code nodekeel run}. */
public final class BenchmarkProviderFactory implements CloudProviderFactory {
  private static final Setting<Integer> MACHINES =
      Setting.integer("machines", "How many are running at the start.", 0);
  private static final Setting<Integer> WARM_UP_PLANS =
      Setting.integer("warm-up-plans", "How often to plan, without acting, before the start.", 0);

  /** The command makes a provider to check its settings, and another whenever it takes the lead. */
  private static final Map<String, SimulatedCloud> CLOUDS = new ConcurrentHashMap<>();

  @Override
  public String name() {
    return "benchmark";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(MACHINES, WARM_UP_PLANS);
  }

  @Override
  public CloudProvider create(ProviderContext context) {
    return CLOUDS.computeIfAbsent(name(), key -> start(context.settings()));
  }

  private static SimulatedCloud start(Settings settings) {
    SimulatedCloud cloud = ReportingCloud.start(settings.get(MACHINES));
    if (settings.get(WARM_UP_PLANS) > 0) {
      try {
        warmUp(cloud, settings.get(WARM_UP_PLANS));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return cloud;
  }

  /** Each plan is a new autoscaler's, so only compiled code carries over. */
  private static void warmUp(SimulatedCloud cloud, int times) throws IOException {
    Config config =
        Config.fromKubeconfig(Files.readString(Path.of(NodekeelProcess.KUBECONFIG_FILE)));
    Settings settings = SettingsFile.read(Path.of(NodekeelProcess.ENGINE_SETTINGS_FILE));
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
      ClusterDump cluster = ClusterDump.take(client, Settings.EMPTY, Clock.systemUTC());
      for (int i = 0; i < times; i++) {
        try (Autoscaler autoscaler =
            Autoscaler.builder().cluster(cluster).provider(cloud).settings(settings).build()) {
          checkState(!autoscaler.plan().plan().actions().isEmpty(), "a rehearsal planned nothing");
        }
      }
    }
  }
}
