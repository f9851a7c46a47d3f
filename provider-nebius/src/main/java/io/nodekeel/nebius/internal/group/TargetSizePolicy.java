package io.nodekeel.nebius.internal.group;

import com.google.common.primitives.Ints;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Decides when a group's count may be lowered after some of its instances were deleted.
 *
 * <p>A lower count lets the service pick which nodes go, and it is believed to pick those that are
 * not ready first. So the count is never set below the number of nodes that may be ready, and not
 * before the service shows that it has noticed the loss.
 */
final class TargetSizePolicy {
  /** After this long, a victim whose loss has not shown is taken never to have been ready. */
  private static final Duration NOTICE_TIME = Duration.ofMinutes(3);

  /** The service replaces a silent node after 15 minutes; by this time it will not. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(20);

  /** From an instance's creation until its node can be ready. */
  private static final Duration QUICKEST_JOIN = Duration.ofSeconds(90);

  private TargetSizePolicy() {}

  /**
   * The count to settle on, or empty to wait. It is above the removal's aim if a replacement may be
   * ready already: that may hold pods by now, and is for the engine to drain like any other node.
   *
   * @param others the group's live instances, replacements included
   * @param victimsGone whether Compute has finished deleting them all
   */
  static Optional<Integer> countFor(
      Removal removal, GroupResource group, List<Vm> others, boolean victimsGone, Instant now) {
    if (removal.to() == 0 && others.isEmpty()) {
      return Optional.of(0);
    }
    // The ready count may lag, so any instance that has had the time to join is taken to be ready.
    Instant longEnoughAgo = now.minus(QUICKEST_JOIN);
    int running =
        (int)
            others.stream()
                .filter(vm -> vm.isRunning() && !vm.createdAt().isAfter(longEnoughAgo))
                .count();
    int floor = Math.min(removal.from(), Ints.max(removal.to(), group.readyNodes(), running));
    boolean replaced = others.size() >= removal.from();
    boolean shown =
        hasShown(removal, group, victimsGone)
            || (victimsGone && removal.isOlderThan(NOTICE_TIME, now));
    // A ready count above both of these still includes victims, and will fall.
    boolean asLowAsItGets = floor == removal.to() || floor == running;
    return ((replaced || shown) && asLowAsItGets) || removal.isOlderThan(LONGEST_WAIT, now)
        ? Optional.of(floor)
        : Optional.empty();
  }

  private static boolean hasShown(Removal removal, GroupResource group, boolean victimsGone) {
    long wereRunning = removal.victims().stream().filter(Removal.Victim::wasRunning).count();
    return wereRunning == 0
        ? victimsGone
        : group.readyNodes() <= removal.readyBefore() - wereRunning;
  }
}
