package io.nodekeel.cli.explain;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.cli.plan.InitialState;
import io.nodekeel.kubernetes.internal.store.BrakeMap;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the autoscaler of a live cluster has left in its ConfigMaps. They are only read.
 *
 * @param status as it last reported; missing if it never has
 * @param notes sentences on what was taken in, and on what is not known
 */
record RunningAutoscaler(InitialState startingPoint, JsonNode status, List<String> notes) {
  private static final Setting<String> NAMESPACE = Setting.text("kubernetes.namespace", "");
  private static final Setting<String> NAME =
      Setting.text("kubernetes.name", "").withDefault("nodekeel");
  private static final String JOURNAL = "engine.journal";

  /** A leader reports every minute. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(3);

  /** For when no autoscaler's state could be read; {@code cause} says why. */
  static RunningAutoscaler unknown(String cause) {
    return new RunningAutoscaler(
        InitialState.fresh(),
        MissingNode.getInstance(),
        List.of(
            cause
                + ", so timers start now, and backoffs, a brake and nodes on their way are not known."));
  }

  static RunningAutoscaler find(KubernetesClient client, Settings settings, Instant now) {
    String name = settings.get(NAME);
    try {
      List<ConfigMap> found = statusMaps(client, settings.find(NAMESPACE), name + "-status");
      if (found.size() == 1) {
        return read(client, found.get(0), name, now);
      }
      return unknown(
          found.isEmpty()
              ? "No autoscaler's ConfigMap " + name + "-status was found"
              : "Several namespaces have an autoscaler, and kubernetes.namespace names none");
    } catch (IOException | KubernetesClientException e) {
      boolean denied = Throwables.getCausalChain(e).stream().anyMatch(RunningAutoscaler::isDenial);
      return unknown(
          denied
              ? "This account may not read the autoscaler's ConfigMaps"
              : "The autoscaler's state cannot be read (" + e.getMessage() + ")");
    }
  }

  /** The reason that it reported for a pod or node. Its status has only a few examples of each. */
  Optional<String> reasonFor(String section, String subject) {
    return Streams.stream(status.path(section))
        .map(reason -> reason.path("examples").path(subject))
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .findFirst();
  }

  private static List<ConfigMap> statusMaps(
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

  private static RunningAutoscaler read(
      KubernetesClient client, ConfigMap statusMap, String name, Instant now) throws IOException {
    String namespace = statusMap.getMetadata().getNamespace();
    String who = "autoscaler " + namespace + "/" + name;
    StateStore copy = StateStore.inMemory();
    copy.compareAndSet(
        JOURNAL,
        null,
        new ConfigMapStore(client, namespace, name + "-state").read(JOURNAL).orElse(null));
    BrakeMap.ReadResult brake = new BrakeMap(client, namespace, name + "-brake").read();

    List<String> notes = new ArrayList<>();
    notes.add(
        "This takes in the stored timers, backoffs and brake of "
            + who
            + ". Its policy's memory of recent demand is not known, and may keep a node longer.");
    brake.flaw().ifPresent(notes::add);
    JsonNode status = currentStatus(client, statusMap, now);
    if (status.isMissingNode()) {
      notes.add(
          "There is no current report from " + who + "; if it is not running, nothing is scaled.");
    }
    status.path("problems").forEach(problem -> notes.add("It reports: " + problem.asText()));
    Map<String, Integer> sizes = new TreeMap<>();
    status
        .path("groups")
        .properties()
        .forEach(group -> sizes.put(group.getKey(), group.getValue().path("size").asInt()));
    return new RunningAutoscaler(
        new InitialState(copy, brake.brake(), ImmutableMap.copyOf(sizes)), status, notes);
  }

  /** Missing if it is old, malformed or of a later format. */
  private static JsonNode currentStatus(KubernetesClient client, ConfigMap map, Instant now) {
    JsonNode missing = MissingNode.getInstance();
    try {
      JsonNode status =
          client
              .getKubernetesSerialization()
              .unmarshal(map.getData().getOrDefault("status", "{}"), JsonNode.class);
      Instant time = Instant.parse(status.path("time").asText());
      return status.path("formatVersion").asInt() == 1 && time.plus(LONGEST_SILENCE).isAfter(now)
          ? status
          : missing;
    } catch (RuntimeException e) {
      return missing;
    }
  }

  private static boolean isDenial(Throwable failure) {
    return failure instanceof KubernetesClientException e
        && e.getCode() == HttpURLConnection.HTTP_FORBIDDEN;
  }
}
