package io.nodekeel.nebius.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.TlsChannelCredentials;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.nebius.internal.auth.ExchangedToken;
import io.nodekeel.nebius.internal.auth.FixedToken;
import io.nodekeel.nebius.internal.auth.ServiceAccount;
import io.nodekeel.nebius.internal.auth.TokenFile;
import io.nodekeel.nebius.internal.rpc.Channels;
import io.nodekeel.nebius.internal.rpc.Host;
import io.nodekeel.nebius.internal.rpc.TokenSource;
import io.nodekeel.nebius.internal.rpc.Transport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;

/**
 * Which cluster to manage, where its API is and how to sign in. A setting beats the environment.
 */
final class ConnectionSettings {
  private static final String TOKEN_VARIABLE = "NEBIUS_IAM_TOKEN";
  private static final String CLUSTER_VARIABLE = "NEBIUS_CLUSTER_ID";
  private static final String PROJECT_VARIABLE = "NEBIUS_PARENT_ID";
  private static final String DOMAIN_VARIABLE = "NEBIUS_ENDPOINT";

  private static final Setting<String> CLUSTER_ID =
      id(
          "cluster-id",
          "mk8scluster-",
          "The Managed Kubernetes cluster; else " + CLUSTER_VARIABLE + ".");
  private static final Setting<String> PROJECT_ID =
      id(
          "parent-id",
          "project-",
          "Its project; else " + PROJECT_VARIABLE + ", or else the cluster is asked.");
  private static final Setting<Path> CREDENTIALS_FILE =
      path("credentials-file", "A service account's credentials, in JSON.");
  private static final Setting<Path> TOKEN_FILE =
      path("token-file", "A file with an IAM token, read again every five minutes.");
  private static final Setting<String> TOKEN =
      Setting.secret(
          "iam-token", "An IAM token, which is never renewed; else " + TOKEN_VARIABLE + ".");
  private static final Setting<HostAndPort> DOMAIN =
      address("domain", "The domain of the API's hosts; else " + DOMAIN_VARIABLE + ".")
          .withDefault("api.nebius.cloud:443");
  private static final ImmutableMap<Host, Setting<HostAndPort>> ENDPOINTS =
      Maps.toMap(
          EnumSet.allOf(Host.class),
          host ->
              address(
                  host.settingKey(),
                  "The address of this service, if it is not under the domain."));
  private static final Setting<Boolean> PLAINTEXT =
      Setting.flag(
              "plaintext", "Whether to do without TLS. Only the endpoints given are then used.")
          .withDefault("false");
  private static final Setting<Path> CA_FILE =
      path("ca-file", "Certificates, in PEM, to trust in place of the JVM's.");
  private static final Setting<Duration> DEADLINE =
      Setting.duration("deadline", "How long one attempt at a call may take.", Duration.ofMillis(1))
          .withDefault("15s");
  private static final Setting<Duration> RETRY_PAUSE =
      Setting.duration(
              "retry-pause", "The longest pause before a call's second attempt.", Duration.ZERO)
          .withDefault("1s");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.<Setting<?>>builder()
          .add(CLUSTER_ID, PROJECT_ID, CREDENTIALS_FILE, TOKEN_FILE, TOKEN, DOMAIN)
          .addAll(ENDPOINTS.values())
          .add(PLAINTEXT, CA_FILE, DEADLINE, RETRY_PAUSE)
          .build();

  private final Settings settings;
  private final Map<String, String> environment;

  ConnectionSettings(Settings settings, Map<String, String> environment) {
    this.environment = Maps.filterValues(environment, value -> !value.isBlank());
    Settings.Builder variables = Settings.builder();
    ImmutableMap.of(
            CLUSTER_VARIABLE, CLUSTER_ID, PROJECT_VARIABLE, PROJECT_ID, DOMAIN_VARIABLE, DOMAIN)
        .forEach(
            (name, setting) -> {
              String value = Strings.nullToEmpty(environment.get(name));
              if (!value.isBlank()) {
                variables.put("provider." + setting.key(), value, "environment variable " + name);
              }
            });
    this.settings = variables.build().section("provider").overriddenBy(settings);
  }

  String clusterId() {
    return settings.get(CLUSTER_ID);
  }

  Optional<String> projectId() {
    return settings.find(PROJECT_ID);
  }

  Channels channels() {
    HostAndPort domain = settings.get(DOMAIN);
    Map<Host, HostAndPort> addresses = new EnumMap<>(Host.class);
    // Settings that point at a proxy or an emulator must not leak calls to a host that they omit.
    boolean redirected = settings.find(requireNonNull(ENDPOINTS.get(Host.MK8S))).isPresent();
    ENDPOINTS.forEach(
        (host, endpoint) ->
            settings
                .find(endpoint)
                .or(
                    () ->
                        redirected && host.isOptional()
                            ? Optional.empty()
                            : Optional.of(host.under(domain)))
                .ifPresent(address -> addresses.put(host, address)));
    return new Channels(addresses, settings.get(PLAINTEXT) ? plaintext() : tls());
  }

  Transport transport(Channels channels) {
    return new Transport(channels, settings.get(DEADLINE), settings.get(RETRY_PAUSE));
  }

  TokenSource tokens(Transport transport, Clock clock) {
    List<String> given =
        Stream.<Setting<?>>of(CREDENTIALS_FILE, TOKEN_FILE, TOKEN)
            .flatMap(
                setting ->
                    settings.origin(setting).map(at -> name(setting) + " (" + at + ")").stream())
            .toList();
    if (given.size() > 1) {
      throw new ConfigException("give one kind of credentials, not " + String.join(" and ", given));
    }
    return settings
        .find(CREDENTIALS_FILE)
        .<TokenSource>map(file -> new ExchangedToken(ServiceAccount.read(file), transport, clock))
        .or(() -> settings.find(TOKEN_FILE).map(file -> new TokenFile(file, clock)))
        .or(() -> settings.find(TOKEN).map(token -> new FixedToken(token, given.get(0))))
        .or(
            () ->
                Optional.ofNullable(environment.get(TOKEN_VARIABLE))
                    .map(token -> new FixedToken(token, "environment variable " + TOKEN_VARIABLE)))
        .orElseThrow(
            () ->
                new ConfigException(
                    "credentials are required: set %s, %s, %s or %s"
                        .formatted(
                            name(CREDENTIALS_FILE),
                            name(TOKEN_FILE),
                            name(TOKEN),
                            TOKEN_VARIABLE)));
  }

  /** One endpoint left at its default would send the token over the internet in the clear. */
  private ChannelCredentials plaintext() {
    String missing =
        Maps.filterKeys(ENDPOINTS, host -> !host.isOptional()).values().stream()
            .filter(endpoint -> settings.origin(endpoint).isEmpty())
            .map(ConnectionSettings::name)
            .collect(joining(", "));
    if (!missing.isEmpty()) {
      throw new ConfigException(
          settings.origin(PLAINTEXT).orElseThrow() + ": " + name(PLAINTEXT) + " needs " + missing);
    }
    return InsecureChannelCredentials.create();
  }

  private ChannelCredentials tls() {
    return settings
        .find(CA_FILE)
        .map(ConnectionSettings::trusting)
        .orElseGet(TlsChannelCredentials::create);
  }

  /** Given the file itself, gRPC would find a bad one only at the first call. */
  private static ChannelCredentials trusting(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trusted.setCertificateEntry("ca-" + trusted.size(), certificate);
      }
      if (trusted.size() == 0) {
        throw new CertificateException("the file is empty");
      }
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(trusted);
      return TlsChannelCredentials.newBuilder().trustManager(managers.getTrustManagers()).build();
    } catch (GeneralSecurityException e) {
      throw new ConfigException(
          file + ": expected certificates in PEM form, as plain ASCII text", e);
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e, e);
    }
  }

  private static String name(Setting<?> setting) {
    return "'provider." + setting.key() + "'";
  }

  private static Setting<String> id(String key, String prefix, String description) {
    return Setting.of(
        key,
        description,
        "an id that starts with " + prefix,
        text -> {
          checkArgument(text.matches(prefix + "[\\w-]+"));
          return text;
        });
  }

  private static Setting<Path> path(String key, String description) {
    return Setting.of(key, description, "a path", text -> Path.of(text));
  }

  private static Setting<HostAndPort> address(String key, String description) {
    return Setting.of(
        key,
        description,
        "HOST or HOST:PORT, without a scheme",
        text -> {
          HostAndPort address = HostAndPort.fromString(text).withDefaultPort(443);
          checkArgument(address.getHost().matches("[A-Za-z0-9][A-Za-z0-9.-]*|[0-9A-Fa-f:]+"));
          return address;
        });
  }
}
