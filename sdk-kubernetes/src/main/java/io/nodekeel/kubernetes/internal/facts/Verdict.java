package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.kubernetes.internal.PlainText;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler says of a pod that it has not placed.
 *
 * @param message one short line; empty if there is none
 * @param since when it first said so, if that is known
 */
public record Verdict(String message, @Nullable Instant since) {
  static final Verdict NONE = new Verdict("", null);

  static Verdict read(PodStatus status, Reading reading) {
    return status.getConditions().stream()
        .filter(each -> "PodScheduled".equals(each.getType()) && "False".equals(each.getStatus()))
        .findFirst()
        .map(
            condition ->
                new Verdict(
                    quote(condition.getMessage(), reading),
                    Reading.time(condition.getLastTransitionTime()).orElse(null)))
        .orElse(NONE);
  }

  /** Thousands of pods get the same message, and KAI's can have a line for each node. */
  static String quote(@Nullable String message, Reading reading) {
    return reading.text(PlainText.of(nullToEmpty(message)).strip());
  }
}
