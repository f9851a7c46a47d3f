package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.ManagedInstance;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import java.util.Optional;
import java.util.Set;

/**
 * A place in a group, which has a VM or awaits one.
 *
 * @param id empty while a regional group has not chosen the zone
 * @param link what {@code deleteInstances} calls it: a bare name while it is queued
 * @param error why its VM cannot be made
 * @param template the path of the template that it was made from
 */
public record Member(
    String name,
    Optional<ProviderId> id,
    String link,
    Instance.State state,
    boolean hasVm,
    Optional<CloudError> error,
    String template) {

  static Member of(GroupName group, ManagedInstance listed) {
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
        Links.path(listed.getVersion().getInstanceTemplate()));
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
      default ->
          switch (listed.getInstanceStatus()) {
            case "PENDING", "PROVISIONING", "STAGING" -> Instance.State.CREATING;
            case "REPAIRING" -> Instance.State.REPAIRING;
            case "",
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
