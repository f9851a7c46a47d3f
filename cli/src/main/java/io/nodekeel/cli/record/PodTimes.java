package io.nodekeel.cli.record;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The times that a pod itself states. They hold however late we hear of the pod. */
final class PodTimes {
  private PodTimes() {}

  static boolean hasFinished(Pod pod) {
    String phase = status(pod).getPhase();
    return "Succeeded".equals(phase) || "Failed".equals(phase);
  }

  static Optional<Instant> boundAt(Pod pod) {
    return status(pod).getConditions().stream()
        .filter(each -> "PodScheduled".equals(each.getType()) && "True".equals(each.getStatus()))
        .map(PodCondition::getLastTransitionTime)
        .flatMap(time -> parse(time).stream())
        .findFirst()
        .or(() -> parse(status(pod).getStartTime()));
  }

  /** When its last container ended, or else its grace period. */
  static Optional<Instant> endedAt(Pod pod) {
    List<Optional<Instant>> ends =
        status(pod).getContainerStatuses().stream().map(PodTimes::endOf).toList();
    return ends.isEmpty() || ends.contains(Optional.<Instant>empty())
        ? parse(pod.getMetadata().getDeletionTimestamp())
        : ends.stream().flatMap(Optional::stream).max(Comparator.naturalOrder());
  }

  private static Optional<Instant> endOf(ContainerStatus container) {
    return Optional.ofNullable(container.getState())
        .map(state -> state.getTerminated())
        .flatMap(ended -> parse(ended.getFinishedAt()));
  }

  private static PodStatus status(Pod pod) {
    return requireNonNullElse(pod.getStatus(), new PodStatus());
  }

  /** A kubelet gives the epoch for a time that it does not know. */
  private static Optional<Instant> parse(@Nullable String time) {
    return Optional.ofNullable(time).map(Instant::parse).filter(Instant.EPOCH::isBefore);
  }
}
