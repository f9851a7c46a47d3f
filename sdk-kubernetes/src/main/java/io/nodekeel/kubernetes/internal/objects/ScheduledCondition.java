package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler says of a pod that it has not placed.
 *
 * @param message one short line; empty if there is none
 * @param since when it first said so, if that is known
 */
public record ScheduledCondition(String message, @Nullable Instant since) {
  public static final ScheduledCondition NONE = new ScheduledCondition("", null);

  public static ScheduledCondition read(PodStatus status, ParseContext context) {
    return status.getConditions().stream()
        .filter(each -> "PodScheduled".equals(each.getType()) && "False".equals(each.getStatus()))
        .findFirst()
        .map(
            condition ->
                new ScheduledCondition(
                    quote(condition.getMessage(), context),
                    ParseContext.time(condition.getLastTransitionTime()).orElse(null)))
        .orElse(NONE);
  }

  /** Whether the scheduler has left the pod pending for this reason. */
  public static boolean hasReason(PodStatus status, String reason) {
    return status.getConditions().stream()
        .anyMatch(
            each ->
                "PodScheduled".equals(each.getType())
                    && "False".equals(each.getStatus())
                    && reason.equals(each.getReason()));
  }

  /**
   * Thousands of pods get the same message, and a gang scheduler's can have a line for each node.
   */
  public static String quote(@Nullable String message, ParseContext context) {
    return context.text(PlainText.of(nullToEmpty(message)).strip());
  }
}
