package io.nodekeel.cli.record;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One pod, from its binding until its job is written. Times before the recording count as its
 * start.
 */
final class PodRun {
  /** Timestamps have whole seconds. */
  private static final Duration SLACK = Duration.ofSeconds(1);

  /** How far apart a scheduler may bind the pods of one gang. */
  private static final Duration BINDING_TIME = Duration.ofMinutes(1);

  final Instant submit;
  final Instant start;
  PodInfo info;
  Set<String> models;
  SimplifiedPod simplified;
  @Nullable Instant end;

  PodRun(
      Instant submit, Instant start, PodInfo info, Set<String> models, SimplifiedPod simplified) {
    this.submit = submit;
    this.start = start;
    this.info = info;
    this.models = models;
    this.simplified = simplified;
  }

  /**
   * Whether both pods started as one gang. False for a replacement, or an elastic pod added later.
   */
  boolean startedWith(PodRun other) {
    return !submit.isAfter(other.start.plus(SLACK))
        && !other.submit.isAfter(start.plus(SLACK))
        && Duration.between(start, other.start).abs().compareTo(BINDING_TIME) <= 0;
  }

  Duration duration() {
    return Comparators.max(Duration.between(start, requireNonNull(end)), SLACK);
  }
}
