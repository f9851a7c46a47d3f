package io.nodekeel.engine.internal.node;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.internal.placement.DeletionCandidates;
import io.nodekeel.engine.internal.runtime.Pass;
import java.util.List;
import java.util.Optional;

/** Work on one node that spans passes. */
interface NodeTask {
  /** Does what can be done now, and says whether the task has ended. */
  boolean advance(Pass pass);

  /** Our taint as the node should be planned with, whatever the lagging cluster shows. */
  Optional<Taint> effectiveTaint(Node observed);

  /** Whether a call is in flight, in which case the task must not be replaced. */
  boolean isCalling();

  /** Our taint, if it is one that closes the node. */
  static Optional<Taint> ownTaint(Node node) {
    List<Taint> taints = node.shape().taints();
    for (int i = 0; i < taints.size(); i++) {
      if (taints.get(i).key().equals(Taint.OWN_KEY)
          && !taints.get(i).equals(DeletionCandidates.TAINT)) {
        return Optional.of(taints.get(i));
      }
    }
    return Optional.empty();
  }
}
