package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.ManagedInstance;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Instance;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A place in a group, which has a VM or awaits one.
 *
 * @param id empty while a regional group has not chosen the zone
 * @param link what {@code deleteInstances} calls it: a bare name while it is queued
 * @param error why its VM cannot be made
 * @param template the path of the template that it was made from
 * @param vmId empty while it has no VM
 * @param standby whether it is of the standby pool, which the target size does not count
 * @param lostVm whether a VM that it had is stopping or down, or has yet to run again
 * @param end when Compute will stop or delete its VM
 */
public record Member(
    String name,
    Optional<ProviderId> id,
    String link,
    Instance.State state,
    boolean hasVm,
    Optional<CloudError> error,
    String template,
    String vmId,
    boolean standby,
    boolean lostVm,
    Optional<End> end) {
  /** A time at which a VM has to go, and why. */
  public record End(Instant time, String cause) {}

  static Member of(GroupName group, Json json) throws CloudException {
    ManagedInstance listed = json.into(ManagedInstance.newBuilder()).build();
    Optional<ProviderId> linked = ProviderId.ofLink(listed.getInstance());
    String name = linked.map(ProviderId::name).orElse(listed.getName());
    Location location = group.location();
    Optional<ProviderId> id =
        linked.isEmpty() && location.isZone()
            ? Optional.of(new ProviderId(group.project(), location.name(), name))
            : linked;
    Optional<CloudError> error = errorOf(listed);
    return new Member(
        name,
        id,
        linked.map(ProviderId::link).orElse(name),
        stateOf(listed, error.isPresent()),
        !Set.of("", "PENDING").contains(listed.getInstanceStatus()),
        error,
        Links.path(listed.getVersion().getInstanceTemplate()),
        json.text("id"),
        Set.of("STOPPED", "SUSPENDED").contains(json.text("targetStatus")),
        hasLostVm(listed),
        endOf(json));
  }

  /** Of those that have one. */
  public static List<String> providerIds(List<Member> members) {
    return members.stream()
        .flatMap(member -> member.id().stream())
        .map(ProviderId::toString)
        .toList();
  }

  public boolean isLeaving() {
    return state == Instance.State.DELETING;
  }

  /** Whether it has never had a VM, and so can be given back at no loss. */
  public boolean isUnfulfilled() {
    return state == Instance.State.CREATING && !hasVm;
  }

  private static Instance.State stateOf(ManagedInstance listed, boolean failed) {
    return switch (listed.getCurrentAction()) {
      case "CREATING", "CREATING_WITHOUT_RETRIES" -> Instance.State.CREATING;
      case "DELETING", "ABANDONING" -> Instance.State.DELETING;
      // A preempted VM that cannot be made again must not count as capacity on its way.
      case "RECREATING" -> failed ? Instance.State.STOPPED : Instance.State.REPAIRING;
      case "RESTARTING", "STARTING", "RESUMING" -> Instance.State.REPAIRING;
      case "STOPPING", "SUSPENDING" -> Instance.State.STOPPED;
      default ->
          switch (listed.getInstanceStatus()) {
            case "PENDING", "PROVISIONING", "STAGING" -> Instance.State.CREATING;
            case "REPAIRING" -> Instance.State.REPAIRING;
            case "",
                "PENDING_STOP",
                "STOPPING",
                "STOPPED",
                "SUSPENDING",
                "SUSPENDED",
                "DEPROVISIONING",
                "TERMINATED" ->
                Instance.State.STOPPED;
            default -> Instance.State.RUNNING;
          };
    };
  }

  private static boolean hasLostVm(ManagedInstance listed) {
    String status = listed.getInstanceStatus();
    return switch (listed.getCurrentAction()) {
      // A VM that an update is about to replace still runs, and so do its pods.
      case "RECREATING" -> !Set.of("RUNNING", "PENDING_STOP").contains(status);
      case "NONE" ->
          Set.of("", "STOPPING", "STOPPED", "DEPROVISIONING", "TERMINATED").contains(status);
      default -> false;
    };
  }

  private static Optional<End> endOf(Json listed) {
    Json shutdown = listed.at("shutdownDetails");
    long grace = (int) shutdown.number("maxDuration.seconds");
    return Stream.of(
            shutdown
                .time("requestTimestamp")
                .map(start -> new End(start.plusSeconds(grace), "a shutdown")),
            listed
                .time("scheduling.gracefulShutdownTimestamp")
                .or(() -> listed.time("scheduling.terminationTimestamp"))
                .map(time -> new End(time, "the end of its run time")))
        .flatMap(Optional::stream)
        .min(Comparator.comparing(End::time));
  }

  /** Ignores errors that Compute has overcome, which stay on record, or is about to overcome. */
  private static Optional<CloudError> errorOf(ManagedInstance listed) {
    if (!listed.getCurrentAction().contains("CREATING")
        || Set.of("STAGING", "RUNNING").contains(listed.getInstanceStatus())) {
      return Optional.empty();
    }
    boolean retried = !listed.getCurrentAction().equals("CREATING_WITHOUT_RETRIES");
    return Failures.mostSpecific(
            listed.getLastAttempt().getErrors().getErrorsList(), CloudError.Kind.TRANSIENT)
        .filter(
            error ->
                !retried
                    || (error.kind() != CloudError.Kind.THROTTLED
                        && error.kind() != CloudError.Kind.TRANSIENT));
  }
}
