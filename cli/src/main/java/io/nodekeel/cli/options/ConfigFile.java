package io.nodekeel.cli.options;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code --config} means to every command. */
public final class ConfigFile {
  /** For the option's help. */
  public static final String DESCRIPTION =
      "The autoscaler's settings, as YAML or JSON. NODEKEEL_* variables override them.";

  /** The key that names the cloud plug-in. */
  public static final Setting<String> PROVIDER =
      Setting.text("provider.name", "The cloud plug-in.");

  private ConfigFile() {}

  /**
   * The file, if there is one, and then the environment. Every command checks every key, also those
   * that it has no use for, so that all accept and refuse the same files.
   */
  public static Settings read(@Nullable Path file) {
    Settings settings =
        (file == null ? Settings.EMPTY : SettingsFile.read(file))
            .overriddenBy(Settings.fromEnvironment(System.getenv()));
    engineWithoutCluster(settings).provider(List::of).executor(Runnable::run).build().close();
    return settings;
  }

  /** Building this checks the settings just as running an autoscaler would. */
  public static Autoscaler.Builder engineWithoutCluster(Settings settings) {
    return Autoscaler.builder()
        .cluster(ClusterDump.builder(Settings.EMPTY, Clock.systemUTC()).build())
        .hostSettings(KubernetesAutoscaler.settings())
        .settings(settings);
  }
}
