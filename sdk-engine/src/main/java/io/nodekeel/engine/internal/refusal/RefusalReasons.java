package io.nodekeel.engine.internal.refusal;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;

/** Says why {@link StuckPods} wait, in the scheduler's own words where there are any. */
final class RefusalReasons {
  private static final ImmutableSet<Reason.Code> PROGRESS =
      Sets.immutableEnumSet(
          Reason.Code.NODE_ON_ITS_WAY, Reason.Code.FITS_EXISTING_NODE, Reason.Code.BATCHING);

  private RefusalReasons() {}

  /** For a pod that the policy was asked to find a new node for, and gave this reason. */
  static Reason onTrial(Pod pod, Reason planned) {
    boolean underWay = PROGRESS.contains(planned.code());
    return Reason.lazy(
        underWay ? planned.code() : Reason.Code.SCHEDULER_REFUSES,
        () ->
            refusal(pod, "")
                + (underWay
                    ? " A new node is being tried. "
                    : " A new node would be tried, but none can be had. ")
                + planned.message());
  }

  static Reason heldBack(Pod pod, Pod tried) {
    return Reason.lazy(
        Reason.Code.SCHEDULER_REFUSES,
        () ->
            refusal(pod, "")
                + " No node is bought for it until a new one has been tried for pod "
                + tried
                + ", which is like it.");
  }

  static Reason givenUp(Pod pod) {
    return Reason.lazy(
        Reason.Code.SCHEDULER_REFUSES,
        () ->
            refusal(pod, ", a new one among them")
                + " No more are bought for it until it, the node groups or the scheduler's complaint change;"
                + " remove the cause, then recreate the pod.");
  }

  private static String refusal(Pod pod, String which) {
    return "The scheduler refuses it on nodes that seem to fit"
        + which
        + pod.schedulerMessage().map(message -> ": \"" + message + "\"").orElse("")
        + ".";
  }
}
