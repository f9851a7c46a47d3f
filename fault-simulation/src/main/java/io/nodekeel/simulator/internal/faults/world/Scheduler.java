package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides where pods go: on the fullest node that has room, under their quota and spread. */
public final class Scheduler {
  private final Quotas quotas;
  private final Collection<ModelNode> nodes;
  private final Set<Workload> refused = new HashSet<>();

  Scheduler(Quotas quotas, Collection<ModelNode> nodes) {
    this.quotas = quotas;
    this.nodes = nodes;
  }

  /** Whether no node will ever take the work. */
  public boolean refuses(Workload work) {
    return refused.contains(work);
  }

  /** Whether the work's spread lets one more pod onto a new node of the pool. */
  public boolean spreadAllowsNewNode(Workload work, Pool pool) {
    return !work.requirements().spreadKey().equals(NodeLabels.ZONE)
        || spreadAllows(work, pool.zone());
  }

  /** Whether the work's spread lets all its pods on this node move to new nodes in these zones. */
  public boolean spreadAllowsMove(Workload work, ModelNode from, Set<String> zones) {
    if (!work.requirements().spreadKey().equals(NodeLabels.ZONE)) {
      return true;
    }
    Map<String, Integer> counts = countsByDomain(work);
    int moving = podsOn(from, work);
    counts.merge(from.pool().zone(), -moving, Integer::sum);
    for (; moving > 0; moving--) {
      int least = Collections.min(counts.values());
      Optional<String> zone =
          zones.stream().filter(each -> counts.getOrDefault(each, 0) <= least).findFirst();
      if (zone.isEmpty()) {
        return false;
      }
      counts.merge(zone.get(), 1, Integer::sum);
    }
    return true;
  }

  /** The work's pods for which the node has room, whatever its taints. */
  public int placesOn(ModelNode node, Workload work) {
    int places = refuses(work) ? 0 : node.placesFor(work.requirements());
    return places > 0 && work.requirements().isSpread() && !spreadAllows(work, domainOf(node, work))
        ? 0
        : places;
  }

  void refuse(Workload work) {
    refused.add(work);
  }

  /**
   * Whether that many pods may start together on the candidates. A workload with a spread
   * constraint must be asked about one pod at a time.
   */
  boolean admits(Workload work, int pods, List<ModelNode> candidates) {
    return candidates.stream().mapToInt(node -> placesOn(node, work)).sum() >= pods
        && quotas.left(work.queue(), Iterables.concat(Iterables.transform(nodes, ModelNode::pods)))
            >= pods * work.gpus();
  }

  ModelNode choose(Workload work, List<ModelNode> candidates) {
    return candidates.stream()
        .filter(node -> placesOn(node, work) > 0)
        .min(Comparator.comparing(ModelNode::isAvoided).thenComparingLong(ModelNode::freeShare))
        .orElseThrow();
  }

  private boolean spreadAllows(Workload work, String domain) {
    Map<String, Integer> counts = countsByDomain(work);
    counts.putIfAbsent(domain, 0);
    return Collections.min(counts.values()).equals(counts.get(domain));
  }

  /** As in Kubernetes, every node makes a domain, though it is tainted or not ready. */
  private Map<String, Integer> countsByDomain(Workload work) {
    Map<String, Integer> counts = new HashMap<>();
    nodes.forEach(node -> counts.merge(domainOf(node, work), podsOn(node, work), Integer::sum));
    return counts;
  }

  private static int podsOn(ModelNode node, Workload work) {
    return (int)
        node.pods().stream()
            .filter(
                pod ->
                    pod.shape().tags().contains(work.name())
                        && pod.mobility() != Pod.Mobility.TERMINATING)
            .count();
  }

  private static String domainOf(ModelNode node, Workload work) {
    return work.requirements().spreadKey().equals(NodeLabels.ZONE)
        ? node.pool().zone()
        : node.name();
  }
}
