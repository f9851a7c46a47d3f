package io.nodekeel.engine.internal.steering;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.runtime.Pass;
import java.util.Set;

/**
 * Tells, for each node, how many of the pods that were nominated for it the scheduler put there.
 */
final class NominationResults {
  private final SetMultimap<String, String> podsByNode = LinkedHashMultimap.create();

  void nominated(Pod pod, String nodeName) {
    podsByNode.put(nodeName, pod.id());
  }

  /** Reports on the nodes for which no pod waits any more, and forgets them. */
  void announce(Set<String> awaitedNodes, Destinations destinations, Pass pass) {
    for (String name : Sets.difference(podsByNode.keySet(), awaitedNodes).immutableCopy()) {
      Set<String> nominated = podsByNode.removeAll(name);
      destinations
          .node(name)
          .filter(view -> view.phase() != NodeView.Phase.STARTING)
          .map(view -> view.node().pods().stream().map(Pod::id).filter(nominated::contains).count())
          .ifPresent(
              bound ->
                  pass.announce(
                      Decision.Kind.STEER,
                      name,
                      1,
                      Reason.of(
                          bound == nominated.size()
                              ? Reason.Code.PENDING_PODS
                              : Reason.Code.SCHEDULER_REFUSES,
                          "Of the pods that were nominated for it, it got "
                              + bound
                              + " of "
                              + nominated.size()
                              + ".")));
    }
  }
}
