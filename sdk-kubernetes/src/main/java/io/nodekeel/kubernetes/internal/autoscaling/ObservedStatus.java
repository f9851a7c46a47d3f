package io.nodekeel.kubernetes.internal.autoscaling;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An object's conditions as they were read, and what it takes to write its status back. */
record ObservedStatus(
    String key,
    String version,
    String resourceVersion,
    long generation,
    ImmutableMap<String, Condition> conditions) {
  /** {@code status} is True, False or Unknown. */
  record Condition(
      String type, String status, String reason, String message, Instant since, long generation) {
    private Map<String, Object> toJson() {
      return ImmutableMap.of(
          "type", type,
          "status", status,
          "reason", reason,
          "message", message,
          "lastTransitionTime", since.toString(),
          "observedGeneration", generation);
    }
  }

  /** What a condition should say. */
  record Verdict(String type, boolean holds, String reason, String message) {}

  static ObservedStatus read(GenericKubernetesResource object, ParseContext context) {
    ImmutableMap.Builder<String, Condition> conditions = ImmutableMap.builder();
    for (Fields each : Fields.of(object, "status").get("conditions").items()) {
      String type = each.get("type").requiredText();
      conditions.put(
          type,
          new Condition(
              type,
              each.get("status").text(),
              each.get("reason").text(),
              each.get("message").text(),
              ParseContext.time(each.get("lastTransitionTime").text()).orElse(context.createdAt()),
              each.get("observedGeneration").optionalInteger(0).orElse(0)));
    }
    String apiVersion = nullToEmpty(object.getApiVersion());
    return new ObservedStatus(
        context.key(),
        apiVersion.substring(apiVersion.indexOf('/') + 1),
        nullToEmpty(object.getMetadata().getResourceVersion()),
        requireNonNullElse(object.getMetadata().getGeneration(), 0L),
        conditions.buildKeepingLast());
  }

  /** When the condition became true; empty if it is not. */
  Optional<Instant> trueSince(String type) {
    return Optional.ofNullable(conditions.get(type))
        .filter(condition -> condition.status.equals("True"))
        .map(Condition::since);
  }

  /**
   * The update that brings the verdicts about, and keeps all other conditions. Empty if there is
   * nothing to change.
   *
   * @param changedFields the rest of the status, as far as it changes
   */
  Optional<StatusUpdate> update(
      Kind<?> kind, List<Verdict> verdicts, Map<String, ?> changedFields, Instant now) {
    Map<String, Condition> next = new LinkedHashMap<>(conditions);
    boolean transition = false;
    for (Verdict verdict : verdicts) {
      String status = verdict.holds ? "True" : "False";
      Optional<Instant> since =
          Optional.ofNullable(conditions.get(verdict.type))
              .filter(before -> before.status.equals(status))
              .map(Condition::since);
      transition |= since.isEmpty();
      next.put(
          verdict.type,
          new Condition(
              verdict.type,
              status,
              verdict.reason,
              PlainText.of(verdict.message),
              since.orElse(now.truncatedTo(ChronoUnit.SECONDS)),
              generation));
    }
    if (next.equals(conditions) && changedFields.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Object> status = new LinkedHashMap<>(changedFields);
    status.put("conditions", next.values().stream().map(Condition::toJson).toList());
    return Optional.of(new StatusUpdate(kind, version, key, resourceVersion, status, transition));
  }
}
