package io.nodekeel.cli.explain;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.cli.plan.InitialState;
import io.nodekeel.cli.status.StatusMap;
import io.nodekeel.kubernetes.internal.store.BrakeMap;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the autoscaler of a live cluster has left in its ConfigMaps. They are only read.
 *
 * @param status as it last reported; missing if it never has
 * @param notes sentences on what was taken in, and on what is not known
 */
record RunningAutoscaler(InitialState startingPoint, JsonNode status, List<String> notes) {

  private static final String JOURNAL = "engine.journal";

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

    try {
      List<StatusMap> found = StatusMap.find(client, settings);
      if (found.size() == 1) {
        return read(client, found.get(0), now);
      }
      return unknown(
          found.isEmpty()
              ? "No autoscaler's ConfigMap " + StatusMap.nameFor(settings) + " was found"
              : "Several namespaces have an autoscaler, and kubernetes.namespace names none");
    } catch (IOException | KubernetesClientException e) {
      boolean denied = Throwables.getCausalChain(e).stream().anyMatch(StatusMap::isDenial);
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

  private static RunningAutoscaler read(KubernetesClient client, StatusMap statusMap, Instant now)
      throws IOException {
    String namespace = statusMap.namespace();
    String name = statusMap.name();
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
    JsonNode status = statusMap.isCurrent(now) ? statusMap.report() : MissingNode.getInstance();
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
}
