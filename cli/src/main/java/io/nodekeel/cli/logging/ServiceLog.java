package io.nodekeel.cli.logging;

import com.google.common.base.Ascii;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.util.Map;

/** Sets up the log of a command that runs until it is stopped. The other commands are quiet. */
public final class ServiceLog {
  /** The forms that a line can have. */
  public enum Format {
    TEXT,
    JSON
  }

  public static final Setting<Format> FORMAT =
      Setting.of(
              "log.format",
              "The form of the log's lines.",
              "text or json",
              text -> Format.valueOf(Ascii.toUpperCase(text)))
          .withDefault("text");

  private static volatile Format format = Format.TEXT;

  private ServiceLog() {}

  /**
   * This takes effect only if nothing has logged yet. {@code JAVA_OPTS} can override each value.
   */
  public static void start() {
    Map.of(
            "slf4j.provider", ServiceLogProvider.class.getName(),
            "slf4j.internal.verbosity", "WARN",
            "org.slf4j.simpleLogger.log.io.nodekeel", "info",
            "org.slf4j.simpleLogger.log.io.nodekeel.engine.Autoscaler", "info",
            "org.slf4j.simpleLogger.showDateTime", "true",
            "org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
        .forEach(System.getProperties()::putIfAbsent);
    JulBridge.install();
  }

  /** Applies the setting {@code log.format} from the next line on. */
  public static void configure(Settings settings) {
    format = settings.get(FORMAT);
  }

  static boolean isJson() {
    return format == Format.JSON;
  }
}
