package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;

/** The nodes that are next to be removed, and the taint that asks the scheduler to avoid them. */
public final class DeletionCandidates {
  public static final Taint TAINT =
      new Taint(Taint.OWN_KEY, "candidate", Taint.Effect.PREFER_NO_SCHEDULE);

  private DeletionCandidates() {}

  /** Whether a node that stays for this reason only waits for a timer or a budget. */
  public static boolean isCandidate(Reason stays) {
    return stays.code() == Reason.Code.UNNEEDED_TOO_BRIEFLY
        || stays.code() == Reason.Code.GROUP_DISRUPTION_BUDGET;
  }

  public static boolean isMarked(Node node) {
    return node.shape().taints().contains(TAINT);
  }
}
