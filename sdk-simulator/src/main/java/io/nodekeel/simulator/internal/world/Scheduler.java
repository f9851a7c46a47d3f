package io.nodekeel.simulator.internal.world;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Binds pods as KAI's bin-packing or kube-scheduler's default scoring does. It never sees the
 * autoscaler's plan, only its nominations.
 */
final class Scheduler {
  /** A pod that has been added to a node. */
  record PodPlacement(SimulatedPod pod, SimulatedNode node, Pod running) {}

  private Scheduler() {}

  /**
   * Goes through the pending jobs in order, skipping those that do not fit, and adds the pods of
   * the others to their nodes and queues.
   *
   * @param nodes oldest first
   */
  static List<PodPlacement> schedule(
      Collection<SimulatedPod> pending, Collection<SimulatedNode> nodes, QueueUsage queues) {
    List<PodPlacement> choices = new ArrayList<>();
    Set<PodShape> withoutRoom = new HashSet<>();
    for (Iterator<SimulatedPod> pods = pending.iterator(); pods.hasNext(); ) {
      // A gang is only ever stopped whole, so all of its replicas are here, one after another.
      List<SimulatedPod> job = Lists.newArrayList(pods.next());
      while (job.size() < job.get(0).job.replicas()) {
        job.add(pods.next());
      }
      Pod first = job.get(0).pending;
      boolean nominated = job.stream().anyMatch(pod -> pod.nominatedNode() != null);
      if ((nominated || !withoutRoom.contains(first.shape())) && queues.admits(first, job.size())) {
        List<PodPlacement> chosen = placeWhole(job, nodes);
        chosen.forEach(choice -> queues.book(choice.running(), 1));
        choices.addAll(chosen);
        if (chosen.isEmpty() && job.size() == 1) {
          withoutRoom.add(first.shape());
        }
      }
    }
    return choices;
  }

  private static List<PodPlacement> placeWhole(
      List<SimulatedPod> job, Collection<SimulatedNode> nodes) {
    List<PodPlacement> chosen = new ArrayList<>();
    for (SimulatedPod pod : job) {
      SimulatedNode node =
          pod.pending.scoring() == Pod.Scoring.SPREAD
              ? nominatedOrEmptiestNode(pod, nodes)
              : fullestNode(pod.pending.shape(), nodes);
      if (node == null) {
        chosen.forEach(choice -> choice.node().remove(choice.running()));
        job.forEach(member -> member.nominateFor(null));
        return List.of();
      }
      chosen.add(new PodPlacement(pod, node, node.add(pod.pending)));
    }
    return chosen;
  }

  /** The attempt uses the nomination up, whatever comes of it. */
  private static @Nullable SimulatedNode nominatedOrEmptiestNode(
      SimulatedPod pod, Collection<SimulatedNode> nodes) {
    SimulatedNode nominated = pod.nominatedNode();
    pod.nominateFor(null);
    if (nominated != null && nominated.fitsBesideNominees(pod.pending)) {
      return nominated;
    }
    PodShape shape = pod.pending.shape();
    SimulatedNode best = null;
    for (SimulatedNode node : nodes) {
      if ((best == null || node.spreadScore(shape) > best.spreadScore(shape))
          && node.fitsBesideNominees(pod.pending)) {
        best = node;
      }
    }
    return best;
  }

  private static @Nullable SimulatedNode fullestNode(
      PodShape shape, Collection<SimulatedNode> nodes) {
    SimulatedNode best = null;
    long bestFirst = Long.MAX_VALUE;
    long bestSecond = Long.MAX_VALUE;
    for (SimulatedNode node : nodes) {
      if (node.fits(shape)) {
        long first = node.firstRank(shape);
        long second = node.secondRank(shape);
        if (first < bestFirst || (first == bestFirst && second < bestSecond)) {
          best = node;
          bestFirst = first;
          bestSecond = second;
        }
      }
    }
    return best;
  }
}
