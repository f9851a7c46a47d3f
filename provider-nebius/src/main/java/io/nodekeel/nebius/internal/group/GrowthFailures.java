package io.nodekeel.nebius.internal.group;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState.GrowthFailure;
import io.nodekeel.nebius.internal.rpc.ClassifiedError;
import io.nodekeel.nebius.internal.rpc.Expiry;
import io.nodekeel.nebius.internal.rpc.Protos;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.common.RecurrentResourceEvent;
import io.nodekeel.nebius.internal.wire.common.ResourceEvent;
import io.nodekeel.nebius.internal.wire.mk8s.Problem;
import io.nodekeel.nebius.internal.wire.mk8s.ProgressData;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds stockouts and exhausted quotas in a group's events, its operations and its instances. */
final class GrowthFailures {
  /** Compute refused to create an instance, or created one and failed to start it. */
  private static final ImmutableSet<String> INSTANCE_FAILED =
      ImmutableSet.of("ComputeInstanceCreationFailed", "ComputeInstanceOperationFailed");

  /** An instance that finds no hardware is stopped after about six minutes. */
  private static final Duration LONGEST_CREATION = Duration.ofMinutes(20);

  private GrowthFailures() {}

  /** The latest failure to create an instance, leaving out those that the cloud will overcome. */
  static Optional<GrowthFailure> inEvents(GroupResource group) {
    return latest(
        group.status().getEventsList().stream()
            .map(RecurrentResourceEvent::getLastOccurrence)
            .filter(event -> event.getLevel() == ResourceEvent.Level.ERROR && event.hasError())
            .flatMap(
                event ->
                    lasting(event.getError())
                        .filter(
                            error -> isShortage(error) || INSTANCE_FAILED.contains(event.getCode()))
                        .map(
                            error ->
                                new GrowthFailure(Protos.instant(event.getOccurredAt()), error))
                        .stream()));
  }

  /** An operation that is short of quota may hang, with the cause only in its progress. */
  static Optional<GrowthFailure> inOperation(Operation operation, Instant now) {
    if (operation.hasStatus()) {
      return Optional.of(operation.getStatus())
          .filter(status -> status.getCode() != Code.OK_VALUE)
          .map(GrowthFailures::errorOf)
          // An operation that a later one has aborted says nothing about capacity.
          .filter(error -> error.kind() != CloudError.Kind.CONFLICT)
          .map(error -> new GrowthFailure(now, error));
    }
    return Protos.unpack(operation.getProgressData(), ProgressData.class).stream()
        .flatMap(progress -> progress.getProblemsList().stream())
        .map(Problem::getMessage)
        .filter(message -> Ascii.toLowerCase(message).contains("quota"))
        .findFirst()
        .map(
            message ->
                new GrowthFailure(
                    Protos.instant(operation.getCreatedAt()),
                    new CloudError(CloudError.Kind.QUOTA, ClassifiedError.quotable(message))));
  }

  /** The group's latest failure, if it came in time to be that of this instance's start. */
  static Optional<CloudError> ofStart(Vm vm, Optional<GrowthFailure> event) {
    return event
        .filter(failure -> Expiry.isWithin(vm.createdAt(), LONGEST_CREATION, failure.occurredAt()))
        .map(GrowthFailure::error);
  }

  static Optional<GrowthFailure> latest(Stream<GrowthFailure> failures) {
    return failures.max(Comparator.comparing(GrowthFailure::occurredAt));
  }

  private static Optional<CloudError> lasting(Status status) {
    return Optional.of(errorOf(status))
        .filter(error -> !error.kind().isRetryable() && error.kind() != CloudError.Kind.CONFLICT);
  }

  /** Outside a call, RESOURCE_EXHAUSTED is about machines and not about the rate of calls. */
  private static CloudError errorOf(Status status) {
    CloudError error = ClassifiedError.of(status).error();
    if (status.getCode() != Code.RESOURCE_EXHAUSTED_VALUE || isShortage(error)) {
      return error;
    }
    boolean quota = Ascii.toLowerCase(status.getMessage()).contains("quota");
    return new CloudError(
        quota ? CloudError.Kind.QUOTA : CloudError.Kind.OUT_OF_CAPACITY, error.message());
  }

  private static boolean isShortage(CloudError error) {
    return error.kind() == CloudError.Kind.OUT_OF_CAPACITY || error.kind() == CloudError.Kind.QUOTA;
  }
}
