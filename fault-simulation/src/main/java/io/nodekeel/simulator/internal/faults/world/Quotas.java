package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import java.util.List;

/** Two queues under one parent, each with a limit in GPUs. */
public record Quotas(int parentLimit, ImmutableMap<String, Integer> limits) {
  private static final String PARENT = "org";

  List<Queue> queues() {
    List<Queue> queues =
        Lists.newArrayList(Queue.named(PARENT).withLimit(Quota.ofGpus(parentLimit)));
    limits.forEach(
        (name, limit) ->
            queues.add(Queue.named(name).withParent(PARENT).withLimit(Quota.ofGpus(limit))));
    return queues;
  }

  /**
   * The GPUs that a queue may still give out while these pods run; unlimited for an unknown queue.
   */
  public int left(String queue, Iterable<Pod> running) {
    Integer limit = limits.get(queue);
    if (limit == null) {
      return Integer.MAX_VALUE;
    }
    int own = limit;
    int shared = parentLimit;
    for (Pod pod : running) {
      if (pod.queue().isPresent() && pod.mobility() != Pod.Mobility.TERMINATING) {
        shared -= pod.shape().gpus().devices();
        own -= pod.queue().get().equals(queue) ? pod.shape().gpus().devices() : 0;
      }
    }
    return Math.min(own, shared);
  }
}
