package io.nodekeel.gcp.internal.api;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The settings of a {@link Connection}. */
public final class ConnectionSettings {
  private static final Setting<Path> CREDENTIALS_FILE =
      Setting.of(
          "credentials-file",
          "A service account's JSON key, in place of Application Default Credentials.",
          "a path",
          Path::of);
  private static final Setting<String> ACCESS_TOKEN =
      Setting.secret("access-token", "An OAuth token, which is never renewed.");
  private static final Setting<String> ENDPOINT =
      Setting.of(
              "endpoint",
              "Where Compute's API is.",
              "an https URL, or an http URL on loopback",
              Connection::endpointOf)
          .withDefault(Connection.COMPUTE);
  private static final Setting<Duration> TIMEOUT =
      Setting.duration("timeout", "The limit for one HTTP call.", Duration.ofMillis(1))
          .withDefault("15s");
  private static final Setting<Duration> POLL_PAUSE =
      Setting.duration(
              "poll-pause", "The first pause between looks at an operation.", Duration.ZERO)
          .withDefault("250ms");

  public static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(CREDENTIALS_FILE, ACCESS_TOKEN, ENDPOINT, TIMEOUT, POLL_PAUSE);

  private ConnectionSettings() {}

  public static Connection read(Settings settings) {
    return new Connection(
        settings.get(ENDPOINT), login(settings), settings.get(TIMEOUT), settings.get(POLL_PAUSE));
  }

  private static Connection.Login login(Settings settings) {
    Optional<Path> file = settings.find(CREDENTIALS_FILE);
    Optional<String> token = settings.find(ACCESS_TOKEN);
    if (file.isPresent() && token.isPresent()) {
      throw new ConfigException("give the setting credentials-file or access-token, not both");
    }
    if (token.isPresent() && !token.get().matches("[!-~]+")) {
      throw new ConfigException("the setting access-token must be one word of ASCII characters");
    }
    return file.map(Logins::keyFile)
        .or(() -> token.map(Logins::token))
        .orElseGet(Logins::applicationDefault);
  }
}
