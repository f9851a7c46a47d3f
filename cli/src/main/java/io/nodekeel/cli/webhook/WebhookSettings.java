package io.nodekeel.cli.webhook;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.process.HttpServers;
import java.nio.file.Path;

/** The settings of the webhook server. */
public final class WebhookSettings {
  static final Setting<HostAndPort> ADDRESS =
      HttpServers.address("webhook.address", "Where the API server calls the webhook.", 9443);
  static final Setting<Path> CERTIFICATE_FILE =
      Setting.of(
          "webhook.certificate-file",
          "The webhook's certificate and its issuers, in PEM.",
          "a path",
          Path::of);
  static final Setting<Path> KEY_FILE =
      Setting.of(
          "webhook.key-file",
          "The private key of the webhook's certificate, in PEM.",
          "a path",
          Path::of);
  static final Setting<Boolean> ZERO_MINIMUMS =
      Setting.flag(
              "webhook.allow-zero-minimums",
              "Accepts 0 as a PodGroup's own minimum, as KAI API v0.1.2 and later do.")
          .withDefault("false");

  public static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(ADDRESS, CERTIFICATE_FILE, KEY_FILE, ZERO_MINIMUMS);

  private WebhookSettings() {}

  /** Whether any is given, which asks for a webhook. */
  public static boolean areGiven(Settings settings) {
    return ALL.stream().anyMatch(setting -> settings.origin(setting).isPresent());
  }
}
