package io.nodekeel.kubernetes.internal.report;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the status ConfigMap current. For one thread at a time. */
public final class StatusWriter {
  private static final Duration SHORTEST_GAP = Duration.ofSeconds(5);

  /** An unchanged status is written again, so that its time shows the autoscaler to be alive. */
  private static final Duration LONGEST_GAP = Duration.ofMinutes(1);

  private final KubernetesClient client;
  private final String namespace;
  private final String name;
  private Map<String, Object> written = Map.of();
  private Instant writtenAt = Instant.EPOCH;
  private Instant checkedAt = Instant.EPOCH;
  private volatile @Nullable String uid;

  public StatusWriter(KubernetesClient client, String namespace, String name) {
    this.client = client;
    this.namespace = namespace;
    this.name = name;
  }

  /** The ConfigMap, as the subject of events. */
  public ObjectReference reference() {
    return new ObjectReferenceBuilder()
        .withApiVersion("v1")
        .withKind("ConfigMap")
        .withNamespace(namespace)
        .withName(name)
        .withUid(uid)
        .build();
  }

  /** Blocks, and throws {@link KubernetesClientException}. */
  public void writeIfDue(Supplier<Map<String, Object>> current, Instant now) {
    if (isWithin(SHORTEST_GAP, checkedAt, now)) {
      return;
    }
    Map<String, Object> status = current.get();
    if (!status.equals(written) || !isWithin(LONGEST_GAP, writtenAt, now)) {
      write(status, now);
      written = status;
      writtenAt = now;
    }
    checkedAt = now;
  }

  private void write(Map<String, Object> status, Instant now) {
    Map<String, Object> dated =
        ImmutableMap.<String, Object>builder()
            .put("time", now.truncatedTo(ChronoUnit.SECONDS).toString())
            .putAll(status)
            .buildOrThrow();
    ConfigMap existing = client.configMaps().inNamespace(namespace).withName(name).get();
    ConfigMap next =
        (existing == null ? ConfigMaps.named(namespace, name) : existing.edit())
            .addToData("status", client.getKubernetesSerialization().asYaml(dated))
            .build();
    uid =
        (existing == null ? client.resource(next).create() : client.resource(next).update())
            .getMetadata()
            .getUid();
  }

  private static boolean isWithin(Duration gap, Instant then, Instant now) {
    return Duration.between(then, now).abs().compareTo(gap) < 0;
  }
}
