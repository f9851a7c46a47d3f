package io.nodekeel.kubernetes.internal.autoscaling;

import static io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestInfo.ACCEPTED;
import static io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestInfo.BOOKING_EXPIRED;
import static io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestInfo.FAILED;
import static io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestInfo.PROVISIONED;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.autoscaling.ObservedStatus.Verdict;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides a ProvisioningRequest's conditions from those that it has and the plan's answer, so that
 * a restart loses nothing. The reasons are Cluster Autoscaler's where it has one.
 */
final class ProvisioningRequestStatus {
  private static final String NOT_FOUND = "CapacityIsNotFound";

  /** The answers that the pods cannot have room, as opposed to those that it is not known yet. */
  private static final ImmutableSet<Reason.Code> REFUSALS =
      Sets.immutableEnumSet(
          Reason.Code.NO_ROOM_ELSEWHERE,
          Reason.Code.NO_GROUP_FITS,
          Reason.Code.GANG_DOES_NOT_FIT,
          Reason.Code.GROUP_MAXIMUM,
          Reason.Code.CLUSTER_LIMIT,
          Reason.Code.BACKED_OFF,
          Reason.Code.OUT_OF_CAPACITY,
          Reason.Code.CLOUD_QUOTA,
          Reason.Code.NEIGHBOR_RULE,
          Reason.Code.QUEUE_LIMIT,
          Reason.Code.QUEUE_INVALID,
          Reason.Code.UNEVALUATED_CONSTRAINT);

  private ProvisioningRequestStatus() {}

  /** {@code answer} is empty if no plan has seen the request as it is now. */
  static List<Verdict> verdicts(
      ProvisioningRequestInfo request,
      List<PodInfo> consumers,
      Optional<Reason> answer,
      Instant now) {
    long placed = consumers.stream().filter(pod -> pod.stage() == PodInfo.Stage.BOUND).count();
    boolean consumed = request.flaw().isEmpty() && placed >= request.pods();
    if (request.isBooked()) {
      return endOfBooking(request, consumed, answer, now).stream().toList();
    }
    List<Verdict> verdicts = new ArrayList<>();
    verdicts.add(new Verdict(ACCEPTED, true, ACCEPTED, "Nodekeel serves this request."));
    if (!request.flaw().isEmpty()) {
      verdicts.add(
          new Verdict(FAILED, true, "Malformed", "It is malformed: " + request.flaw() + "."));
    } else if (consumed) {
      verdicts.add(provisioned(request, "All of its pods are on nodes."));
    } else if (!now.isBefore(request.deadline())) {
      verdicts.add(expired(request));
    } else if (placed < consumers.size()) {
      verdicts.add(
          new Verdict(
              PROVISIONED, false, "PodsArePending", "Some of its pods exist, and wait for nodes."));
    } else {
      answer.ifPresent(reason -> verdicts.add(progress(request, reason)));
    }
    return verdicts;
  }

  /** A booking never ends in Failed, on which Kueue would stop a job that runs. */
  private static Optional<Verdict> endOfBooking(
      ProvisioningRequestInfo request, boolean consumed, Optional<Reason> answer, Instant now) {
    if (consumed) {
      return Optional.of(
          new Verdict(
              BOOKING_EXPIRED, true, "CapacityBookingConsumed", "All of its pods are on nodes."));
    } else if (!now.isBefore(request.end())) {
      return Optional.of(
          new Verdict(
              BOOKING_EXPIRED,
              true,
              "CapacityReservationTimeExpired",
              "Its room was kept until " + request.end() + "."));
    }
    return answer
        .filter(reason -> REFUSALS.contains(reason.code()))
        .map(
            reason ->
                new Verdict(
                    BOOKING_EXPIRED,
                    true,
                    "CapacityIsLost",
                    "Its room is gone. " + PlainText.of(reason)));
  }

  private static Verdict progress(ProvisioningRequestInfo request, Reason answer) {
    String message = PlainText.of(answer);
    return switch (answer.code()) {
      case FITS_EXISTING_NODE -> provisioned(request, message);
      case NODE_ON_ITS_WAY, BATCHING ->
          new Verdict(PROVISIONED, false, "NodesAreStarting", message);
      default ->
          request.noRetry() && REFUSALS.contains(answer.code())
              ? new Verdict(FAILED, true, NOT_FOUND, message)
              : new Verdict(PROVISIONED, false, NOT_FOUND, message);
    };
  }

  private static Verdict provisioned(ProvisioningRequestInfo request, String message) {
    boolean check = request.kind() == CapacityRequest.Kind.CHECK;
    return new Verdict(
        PROVISIONED, true, check ? "CapacityIsFound" : "CapacityIsProvisioned", message);
  }

  /** Kueue shows the message of Failed alone, so it repeats why the request waited. */
  private static Verdict expired(ProvisioningRequestInfo request) {
    String waited =
        Optional.ofNullable(request.status().conditions().get(PROVISIONED))
            .map(condition -> " " + condition.message())
            .orElse("");
    return new Verdict(
        FAILED, true, "Expired", "It was not provisioned by " + request.deadline() + "." + waited);
  }
}
