package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Why nothing may be taken from a group just now. */
final class ShrinkBlockers {
  /** An instance of this age that has not joined is no longer waited for. */
  private static final Duration JOIN_TIME = Duration.ofMinutes(10);

  private ShrinkBlockers() {}

  /**
   * The first reason that applies.
   *
   * @param members the group's instances that are not being deleted
   * @param removing whether a removal is under way
   * @param extendable whether that removal may take more instances
   */
  static Optional<String> first(
      GroupResource group, List<Vm> members, boolean removing, boolean extendable, Instant now) {
    Optional<String> alarm = group.label(GroupResource.ALARM_LABEL);
    if (alarm.isPresent()) {
      return Optional.of(
          "it lost %s, which Nodekeel did not choose; to go on, remove the group's label %s"
              .formatted(alarm.get().replaceFirst("^v1-", ""), GroupResource.ALARM_LABEL));
    } else if (removing && !extendable) {
      return Optional.of("an earlier removal is under way");
    } else if (!extendable && hasJoiningNodes(group, members, now)) {
      return Optional.of("new nodes are joining it");
    } else if (members.stream().anyMatch(vm -> vm.state() == Instance.State.REPAIRING)) {
      // Such an instance's node is not ready, so a lower count would remove it.
      return Optional.of("one of its instances is in maintenance");
    } else if (members.stream().filter(vm -> vm.state() != Instance.State.STOPPED).count()
        > group.count()) {
      return Optional.of("Nebius is removing nodes of its own choice");
    }
    return group.status().getOutdatedNodeCount() > 0
        ? Optional.of("Nebius is replacing its nodes")
        : Optional.empty();
  }

  /** A node that has yet to join is as likely to be picked as one that we have deleted. */
  private static boolean hasJoiningNodes(GroupResource group, List<Vm> members, Instant now) {
    long running = members.stream().filter(Vm::isRunning).count();
    Instant recently = now.minus(JOIN_TIME);
    return members.stream()
        .filter(vm -> vm.createdAt().isAfter(recently))
        .anyMatch(
            vm ->
                vm.state() == Instance.State.CREATING
                    || (vm.isRunning() && running > group.readyNodes()));
  }
}
