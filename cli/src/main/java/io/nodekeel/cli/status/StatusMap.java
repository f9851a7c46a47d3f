package io.nodekeel.cli.status;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An autoscaler's status ConfigMap.
 *
 * @param name the autoscaler's, after which its ConfigMaps are named
 * @param report missing if it is malformed or of a later format
 */
public record StatusMap(String namespace, String name, JsonNode report) {
  static final Setting<String> NAMESPACE = Setting.text("kubernetes.namespace", "");
  static final Setting<String> NAME = Setting.text("kubernetes.name", "").withDefault("nodekeel");

  /** A leader reports every minute. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(3);

  /** The name of the ConfigMap that these settings lead to. */
  public static String nameFor(Settings settings) {
    return settings.get(NAME) + "-status";
  }

  /**
   * Looks in {@code kubernetes.namespace}, or else in all. Throws {@link
   * KubernetesClientException}.
   */
  public static List<StatusMap> find(KubernetesClient client, Settings settings) {
    return configMaps(client, settings.find(NAMESPACE), nameFor(settings)).stream()
        .map(
            map ->
                new StatusMap(
                    map.getMetadata().getNamespace(), settings.get(NAME), parse(client, map)))
        .toList();
  }

  public static boolean isDenial(Throwable failure) {
    return failure instanceof KubernetesClientException e
        && e.getCode() == HttpURLConnection.HTTP_FORBIDDEN;
  }

  /** Whether it is readable, and recent enough for its autoscaler to be running. */
  public boolean isCurrent(Instant now) {
    return !report.isMissingNode() && time().plus(LONGEST_SILENCE).isAfter(now);
  }

  Instant time() {
    return Instant.parse(report.path("time").asText());
  }

  private static List<ConfigMap> configMaps(
      KubernetesClient client, Optional<String> namespace, String name) {
    if (namespace.isEmpty()) {
      try {
        return client
            .configMaps()
            .inAnyNamespace()
            .withField("metadata.name", name)
            .list()
            .getItems();
      } catch (KubernetesClientException e) {
        // An account that may not list all ConfigMaps may still read those of its own namespace.
        if (!isDenial(e)) {
          throw e;
        }
      }
    }
    String own = namespace.orElse(requireNonNullElse(client.getNamespace(), "default"));
    return Stream.ofNullable(client.configMaps().inNamespace(own).withName(name).get()).toList();
  }

  private static JsonNode parse(KubernetesClient client, ConfigMap map) {
    try {
      JsonNode report =
          client
              .getKubernetesSerialization()
              .unmarshal(map.getData().getOrDefault("status", "{}"), JsonNode.class);
      Instant.parse(report.path("time").asText());
      report.path("waitingPods").findValuesAsText("since").forEach(Instant::parse);
      return report.path("formatVersion").asInt() == 1 ? report : MissingNode.getInstance();
    } catch (RuntimeException e) {
      return MissingNode.getInstance();
    }
  }
}
