package io.nodekeel.kubernetes.internal.report;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import java.util.Optional;

/**
 * What is worth an event, and on which object. Where Cluster Autoscaler has a name for the same
 * thing it is used, so that alerts carry over.
 */
final class EventCatalog {
  private static final ImmutableSet<Decision.Kind> QUIET_KINDS =
      Sets.immutableEnumSet(Decision.Kind.POD_WAITS, Decision.Kind.NODE_STAYS);

  /**
   * These need no event: a pod leaves them within moments, or the scheduler reports them itself.
   */
  private static final ImmutableSet<Reason.Code> QUIET_PODS =
      Sets.immutableEnumSet(Reason.Code.BATCHING, Reason.Code.FITS_EXISTING_NODE);

  /** Reasons to keep a node that a person may want to remove. */
  private static final ImmutableSet<Reason.Code> HELD_NODES =
      Sets.immutableEnumSet(
          Reason.Code.PROTECTED_POD,
          Reason.Code.RUNNING_GANG,
          Reason.Code.POD_DISRUPTION_BUDGET,
          Reason.Code.UNEVALUATED_CONSTRAINT,
          Reason.Code.DISRUPTION_SCHEDULE,
          Reason.Code.NODE_UNHEALTHY);

  /** The events of removals that are replacements. Any other is a {@code ScaleDown}. */
  private static final ImmutableMap<Reason.Code, String> REPLACEMENTS =
      ImmutableMap.of(
          Reason.Code.NODE_DRIFTED,
          "NodeDrifted",
          Reason.Code.NODE_EXPIRED,
          "NodeExpired",
          Reason.Code.REPLACEMENT_REQUESTED,
          "ReplacementRequested",
          Reason.Code.NODE_CONDITION,
          "NodeRepair",
          Reason.Code.INTERRUPTION_NOTICE,
          "NodeInterrupted",
          Reason.Code.NODE_PREEMPTED,
          "NodePreempted");

  private final InvolvedObjects subjects;

  EventCatalog(InvolvedObjects subjects) {
    this.subjects = subjects;
  }

  Optional<PendingEvent> of(Decision decision) {
    if (QUIET_KINDS.contains(decision.kind())) {
      // Their messages are costly to make, and in a large cluster there are many.
      return Optional.empty();
    }
    String subject = decision.subject();
    String message = PlainText.of(decision.reason());
    String nodes = decision.count() + (decision.count() == 1 ? " node" : " nodes");
    return switch (decision.kind()) {
      case GROW ->
          onAutoscaler(
              false, "ScaledUpGroup", "Group " + subject + " gets " + nodes + ". " + message);
      case WITHDRAW ->
          onAutoscaler(
              false,
              "WithdrewGrowth",
              "Group " + subject + " gives back " + nodes + ". " + message);
      case BACK_OFF ->
          onAutoscaler(
              true,
              decision.reason().code() == Reason.Code.LOSING_MACHINES
                  ? "GroupLosesMachines"
                  : "FailedToScaleUpGroup",
              subject + ": " + message);
      case HALT ->
          onAutoscaler(
              decision.reason().code() == Reason.Code.CLUSTER_UNHEALTHY,
              haltReason(decision),
              message);
      case REFUSE -> onAutoscaler(true, "ActionRefused", subject + ": " + message);
      case FAILURE -> onAutoscaler(true, "AutoscalerFailure", subject + ": " + message);
      case CLOSE ->
          subjects.node(subject).map(node -> PendingEvent.normal(node, "Closed", message));
      case REOPEN ->
          subjects.node(subject).map(node -> PendingEvent.normal(node, "Reopened", message));
      case REMOVE ->
          subjects
              .node(subject)
              .map(
                  node ->
                      PendingEvent.normal(
                          node,
                          REPLACEMENTS.getOrDefault(decision.reason().code(), "ScaleDown"),
                          "It is being drained and deleted. " + message));
      case STEER ->
          subjects.node(subject).map(node -> PendingEvent.normal(node, "Steered", message));
      case RELEASE ->
          subjects
              .node(subject)
              .map(node -> PendingEvent.warning(node, "ScaleDownFailed", message));
      case DELETE ->
          onAutoscaler(false, "ScaleDown", "Node " + subject + " is deleted. " + message);
      case EVICT -> Optional.of(PendingEvent.normal(evicted(subject), "ScaleDown", message));
      case POD_WAITS, NODE_STAYS, PROPOSE -> Optional.empty();
    };
  }

  Optional<PendingEvent> ofWaitingPod(String podId, Reason reason) {
    if (reason.code() == Reason.Code.SCHEDULER_REFUSES) {
      return subjects
          .pod(podId)
          .map(pod -> PendingEvent.warning(pod, "SchedulerRefuses", PlainText.of(reason)));
    }
    String name =
        reason.code() == Reason.Code.NODE_ON_ITS_WAY ? "TriggeredScaleUp" : "NotTriggerScaleUp";
    return QUIET_PODS.contains(reason.code())
        ? Optional.empty()
        : subjects.pod(podId).map(pod -> PendingEvent.normal(pod, name, PlainText.of(reason)));
  }

  Optional<PendingEvent> ofKeptNode(String nodeName, Reason reason) {
    if (!HELD_NODES.contains(reason.code())) {
      return Optional.empty();
    }
    boolean unhealthy = reason.code() == Reason.Code.NODE_UNHEALTHY;
    return subjects
        .node(nodeName)
        .map(
            node ->
                new PendingEvent(
                    node,
                    unhealthy,
                    unhealthy ? "NodeUnhealthy" : "ScaleDownBlocked",
                    PlainText.of(reason)));
  }

  /** The pod may be gone already, and then only its name is left. */
  private ObjectReference evicted(String podId) {
    return subjects.pod(podId).orElseGet(() -> Kinds.POD.reference(podId, ""));
  }

  private Optional<PendingEvent> onAutoscaler(boolean warning, String reason, String message) {
    return Optional.of(new PendingEvent(subjects.autoscaler(), warning, reason, message));
  }

  private static String haltReason(Decision decision) {
    return switch (decision.reason().code()) {
      case CLUSTER_UNHEALTHY -> "ClusterUnhealthy";
      case RECOVERY -> "ClusterHealthy";
      default -> "BrakeChanged";
    };
  }
}
