package io.nodekeel.cli.options;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.SettingsFile;
import java.nio.file.Path;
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

  /** The file, if there is one, and then the environment. */
  public static Settings read(@Nullable Path file) {
    return (file == null ? Settings.EMPTY : SettingsFile.read(file))
        .overriddenBy(Settings.fromEnvironment(System.getenv()));
  }
}
