package io.nodekeel.kubernetes.internal.api;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.objects.LoadBalancerMarks;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sets and removes our {@link LoadBalancerMarks}, and leaves those of others as they are. */
public final class LoadBalancerExclusions {
  private static final Taint TAINT =
      new Taint(LoadBalancerMarks.TAINT_KEY, LoadBalancerMarks.OWN_VALUE, Taint.Effect.NO_SCHEDULE);

  private final NodePatches patches;

  public LoadBalancerExclusions(ApiServer server) {
    patches = new NodePatches(server);
  }

  /** Says whether the node now has a mark of ours. */
  public boolean exclude(String nodeName) throws IOException {
    AtomicBoolean marked = new AtomicBoolean();
    patches.edit(
        nodeName,
        "take node " + nodeName + " out of load balancers",
        (taints, labels) -> {
          // A call that lands after the node has been released must leave nothing behind.
          if (taints.contains(NodeTaints.toKubernetes(Taint.REMOVING))) {
            if (taints.stream().noneMatch(taint -> TAINT.key().equals(taint.getKey()))) {
              taints.add(NodeTaints.toKubernetes(TAINT));
            }
            labels.putIfAbsent(LoadBalancerMarks.LABEL, LoadBalancerMarks.OWN_VALUE);
          }
          marked.set(
              LoadBalancerMarks.hasOwnLabel(labels)
                  || taints.stream().anyMatch(LoadBalancerMarks::isOwn));
        });
    return marked.get();
  }

  public void restore(String nodeName) throws IOException {
    patches.edit(
        nodeName,
        "give node " + nodeName + " back to load balancers",
        (taints, labels) -> {
          taints.removeIf(LoadBalancerMarks::isOwn);
          labels.remove(LoadBalancerMarks.LABEL, LoadBalancerMarks.OWN_VALUE);
        });
  }
}
