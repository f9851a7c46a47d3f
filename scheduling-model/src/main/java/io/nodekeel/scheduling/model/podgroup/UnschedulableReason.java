package io.nodekeel.scheduling.model.podgroup;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.scheduling.model.OpenEnum;

/** Why the scheduler left a pod group pending. The scheduler also sends free text here. */
public final class UnschedulableReason extends OpenEnum {
  /** A queue would exceed its limit. */
  public static final UnschedulableReason OVER_LIMIT = of("OverLimit");

  /** Non-preemptible work would exceed a queue's quota. */
  public static final UnschedulableReason NON_PREEMPTIBLE_OVER_QUOTA =
      of("NonPreemptibleOverQuota");

  /** The queue or an ancestor is missing from the shard. */
  public static final UnschedulableReason QUEUE_DOES_NOT_EXIST = of("QueueDoesNotExist");

  /** The pods fit on no node, or in no topology domain. */
  public static final UnschedulableReason POD_SCHEDULING_ERRORS = of("PodSchedulingErrors");

  /** The group waits before evicting others, so that an autoscaler can act first. */
  public static final UnschedulableReason PREEMPTION_DELAY_NOT_ELAPSED =
      of("PreemptionDelayNotElapsed");

  private static final ImmutableSet<UnschedulableReason> KNOWN =
      ImmutableSet.of(
          OVER_LIMIT,
          NON_PREEMPTIBLE_OVER_QUOTA,
          QUEUE_DOES_NOT_EXIST,
          POD_SCHEDULING_ERRORS,
          PREEMPTION_DELAY_NOT_ELAPSED);

  private UnschedulableReason(String value) {
    super(value);
  }

  /** Wraps any value, known or not. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static UnschedulableReason of(String value) {
    return new UnschedulableReason(value);
  }

  @Override
  public boolean isKnown() {
    return KNOWN.contains(this);
  }
}
