package io.nodekeel.nebius.internal.group;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Decides when the count may follow deleted instances down.
 *
 * <p>A lower count lets the service pick which nodes go, and it is believed to pick those that are
 * not ready first. So the count is never set below the number of ready nodes, and not before the
 * service shows that it has noticed the loss.
 */
final class Lowering {
  /** After this long, a victim whose loss has not shown is taken never to have been ready. */
  private static final Duration NOTICE_TIME = Duration.ofMinutes(3);

  /** The service replaces a silent node after 15 minutes; by this time it will not. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(20);

  private Lowering() {}

  /**
   * The count to settle on, or empty to wait. It is above the removal's aim if a replacement became
   * ready first: that may hold pods by now, and is for the engine to drain like any other node.
   *
   * @param others the group's live instances, replacements included
   * @param victimsGone whether Compute has finished deleting them all
   */
  static Optional<Integer> countFor(
      Removal removal, GroupResource group, int others, boolean victimsGone, Instant now) {
    int ready = group.readyNodes();
    if (removal.to() == 0 && others == 0) {
      return Optional.of(0);
    }
    if (others >= removal.from() || removal.isOlderThan(LONGEST_WAIT, now)) {
      return Optional.of(Math.min(removal.from(), Math.max(removal.to(), ready)));
    }
    long wereRunning = removal.victims().stream().filter(Removal.Victim::wasRunning).count();
    // A survivor that has yet to join is as likely to be picked as a victim that never ran.
    boolean noticed =
        wereRunning > 0
            ? ready <= removal.readyBefore() - wereRunning
            : victimsGone && ready >= removal.survivors().size();
    boolean waitedOut = victimsGone && removal.isOlderThan(NOTICE_TIME, now);
    return ready <= removal.to() && (noticed || waitedOut)
        ? Optional.of(removal.to())
        : Optional.empty();
  }
}
