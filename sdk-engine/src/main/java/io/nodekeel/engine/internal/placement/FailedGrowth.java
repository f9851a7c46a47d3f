package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.policy.GroupView;
import java.time.Instant;
import java.util.Optional;

/**
 * What a group's last failure to deliver says about the next purchase.
 *
 * @param at when it failed; empty if it has delivered since, or that is long ago
 * @param tooMany a number of nodes that the cloud would not deliver together, less those that it
 *     has delivered since; 0 if none is known
 */
public record FailedGrowth(Optional<Instant> at, int tooMany) {
  public static final FailedGrowth NONE = new FailedGrowth(Optional.empty(), 0);

  /** A group view that carries it. */
  public interface Carrier {
    FailedGrowth failedGrowth();
  }

  public static FailedGrowth of(GroupView group) {
    return group instanceof Carrier carrier ? carrier.failedGrowth() : NONE;
  }
}
