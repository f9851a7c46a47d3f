package io.nodekeel.gcp.machinepool.internal.reconcile;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.nodekeel.gcp.machinepool.internal.OptionalFields;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's conditions during one pass. Those that are not set stay as they were. */
final class Conditions {
  static final String TEMPLATE = "InstanceTemplateReady";
  static final String GROUP = "ManagedInstanceGroupReady";
  static final String INSTANCES = "InstancesReady";
  static final String UP_TO_DATE = "InstancesUpToDate";
  static final String SHRINKING = "Shrinking";
  static final String PAUSED = "Paused";
  static final String READY = "Ready";

  private final Map<String, Condition> before = new TreeMap<>();
  private final Map<String, Condition> now = new TreeMap<>();
  private final String time;

  Conditions(@Nullable List<Condition> stored, Clock clock) {
    OptionalFields.orEmpty(stored).forEach(condition -> before.put(condition.getType(), condition));
    now.putAll(before);
    time = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  boolean wasTrue(String type) {
    Condition old = before.get(type);
    return old != null && old.getStatus().equals("True");
  }

  void set(String type, boolean holds, String reason, String message) {
    String status = holds ? "True" : "False";
    Condition old = before.get(type);
    String since =
        old != null && old.getStatus().equals(status) ? old.getLastTransitionTime() : time;
    now.put(
        type,
        new ConditionBuilder()
            .withType(type)
            .withStatus(status)
            .withReason(reason)
            .withMessage(Ascii.truncate(message, 4096, "..."))
            .withLastTransitionTime(since)
            .build());
  }

  /** Those whose status or reason is not the stored one. A message may change in every pass. */
  List<Condition> changes() {
    return now.values().stream()
        .filter(
            condition -> {
              Condition old = before.get(condition.getType());
              return old == null
                  || !old.getStatus().equals(condition.getStatus())
                  || !condition.getReason().equals(old.getReason());
            })
        .toList();
  }

  /** Adds the summary {@code Ready}. Only what this pass has set gets its generation. */
  List<Condition> finish(long generation, boolean summarize) {
    if (summarize) {
      String issues =
          Stream.of(TEMPLATE, GROUP, INSTANCES)
              .flatMap(type -> Stream.ofNullable(now.get(type)))
              .filter(condition -> !condition.getStatus().equals("True"))
              .map(condition -> condition.getType() + ": " + condition.getMessage())
              .collect(joining("; "));
      set(READY, issues.isEmpty(), issues.isEmpty() ? "InfoReported" : "IssuesReported", issues);
    }
    now.values().stream()
        .filter(condition -> condition.getObservedGeneration() == null)
        .forEach(condition -> condition.setObservedGeneration(generation));
    return List.copyOf(now.values());
  }
}
