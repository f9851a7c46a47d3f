package io.nodekeel.cli.options;

import io.nodekeel.api.config.Settings;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that {@code plan}, {@code explain} and {@code replay} share, whatever they work on.
 */
public final class PlanningOptions {
  enum Format {
    TABLE,
    JSON
  }

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description =
          "default; classic, for Cluster Autoscaler's defaults; classic-price, for its price expander; or a plug-in's.")
  private @Nullable String policy;

  @Option(names = "--config", paramLabel = "FILE", description = ConfigFile.DESCRIPTION)
  private @Nullable Path config;

  @Option(
      names = "--output",
      paramLabel = "table|json",
      description = "The form of the result; table by default.")
  private Format format = Format.TABLE;

  /** The file, then the environment, then the command line. */
  public Settings settings() {
    return settingsOf(config);
  }

  /** As {@link #settings}, with another file. */
  public Settings settingsOf(@Nullable Path file) {
    Settings settings = ConfigFile.read(file);
    return policy == null
        ? settings
        : settings.overriddenBy(Settings.builder().put("policy", policy, "--policy").build());
  }

  public Optional<Path> config() {
    return Optional.ofNullable(config);
  }

  public boolean wantsJson() {
    return format == Format.JSON;
  }
}
