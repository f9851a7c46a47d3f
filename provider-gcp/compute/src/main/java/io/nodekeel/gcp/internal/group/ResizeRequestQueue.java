package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;

import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.gcp.internal.api.Failures;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.ResizeRequests;
import java.time.Clock;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A group's resize requests. Only one of ours is open at a time, because Compute does not say which
 * waiting instance belongs to which. Not thread-safe.
 */
final class ResizeRequestQueue {
  private static final Duration KEPT_FOR = Duration.ofDays(1);
  private static final ImmutableSet<String> FINISHED =
      ImmutableSet.of("SUCCEEDED", "FAILED", "CANCELLED");

  private final ResizeRequests api;
  private final GroupName group;
  private final Clock clock;
  private List<InstanceGroupManagerResizeRequest> requests = List.of();
  private String awaited = "";
  private GroupState.@Nullable GrowthFailure failure;

  ResizeRequestQueue(ResizeRequests api, GroupName group, Clock clock) {
    this.api = api;
    this.group = group;
    this.clock = clock;
  }

  /** An open request is followed to its end even if the group takes no more. */
  void read(boolean takesRequests) throws CloudException {
    requests = takesRequests || open().isPresent() ? api.list(group) : List.of();
    for (InstanceGroupManagerResizeRequest request : requests) {
      if (request.getName().equals(awaited) && request.getState().equals("FAILED")) {
        CloudError error =
            Failures.mostSpecific(request.getStatus().getError().getErrorsList(), INVALID)
                .orElse(new CloudError(INVALID, "resize request " + awaited + " failed"));
        failure = new GroupState.GrowthFailure(clock.instant(), error);
        awaited = "";
      }
    }
    open().ifPresent(request -> awaited = request.getName());
  }

  Optional<InstanceGroupManagerResizeRequest> open() {
    return requests.stream().filter(request -> !FINISHED.contains(request.getState())).findFirst();
  }

  boolean hasForeignRequest() {
    return requests.stream()
        .anyMatch(request -> !FINISHED.contains(request.getState()) && !Names.isOurs(request));
  }

  /** Why the group cannot grow. */
  Optional<String> pause() {
    return open()
        .map(
            request ->
                "resize request %s waits for %d VMs%s"
                    .formatted(
                        request.getName(),
                        request.getResizeBy(),
                        Failures.mostSpecific(
                                request.getStatus().getLastAttempt().getError().getErrorsList(),
                                TRANSIENT)
                            .map(error -> " (" + error + ")")
                            .orElse("")));
  }

  Optional<GroupState.GrowthFailure> failure() {
    return Optional.ofNullable(failure);
  }

  boolean has(Resize growth) {
    String name = Names.ofResizeRequest(growth);
    return requests.stream().anyMatch(request -> request.getName().equals(name));
  }

  void add(Resize growth) throws CloudException {
    awaited = Names.ofResizeRequest(growth);
    api.insert(group, awaited, growth.to() - growth.from());
  }

  void cancel(InstanceGroupManagerResizeRequest request) throws CloudException {
    if (!Names.isOurs(request)) {
      throw new CloudException(
          CONFLICT, "resize request " + request.getName() + " is someone else's");
    } else if (request.getState().equals("CREATING")) {
      throw new CloudException(
          TRANSIENT, "resize request " + request.getName() + " cannot be cancelled yet");
    }
    try {
      api.cancel(group, request.getName());
    } catch (CloudException e) {
      // It has most likely just succeeded.
      throw e.error().kind() == INVALID ? new CloudException(CONFLICT, e.error().message()) : e;
    }
  }

  /** Deletes one finished request of ours, long after any repeat could look for it. */
  void tidy() throws CloudException {
    for (InstanceGroupManagerResizeRequest request : requests) {
      if (Names.isOurs(request)
          && FINISHED.contains(request.getState())
          && OffsetDateTime.parse(request.getCreationTimestamp())
              .toInstant()
              .plus(KEPT_FOR)
              .isBefore(clock.instant())) {
        api.delete(group, request.getName());
        return;
      }
    }
  }
}
