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
import java.util.Set;

/** Decides where pods go: on the fullest node that has room, under their quota and spread. */
public final class Scheduler {
  private final Quotas quotas;
  private final Collection<Host> hosts;
  private final Set<Work> refused = new HashSet<>();

  Scheduler(Quotas quotas, Collection<Host> hosts) {
    this.quotas = quotas;
    this.hosts = hosts;
  }

  /** Whether no node will ever take the work. */
  public boolean refuses(Work work) {
    return refused.contains(work);
  }

  /** Whether the work's spread lets one more pod onto a new node of the pool. */
  public boolean spreadAllowsNewNode(Work work, Pool pool) {
    return !work.needs().spreadKey().equals(NodeLabels.ZONE) || spreadAllows(work, pool.zone());
  }

  /** The work's pods for which the node has room, whatever its taints. */
  public int placesOn(Host host, Work work) {
    int places = refuses(work) ? 0 : host.placesFor(work.needs());
    return places > 0 && work.needs().isSpread() && !spreadAllows(work, domainOf(host, work))
        ? 0
        : places;
  }

  void refuse(Work work) {
    refused.add(work);
  }

  /** Whether so many pods may start together on the candidates. Only one may be under a spread. */
  boolean admits(Work work, int pods, List<Host> candidates) {
    return candidates.stream().mapToInt(host -> placesOn(host, work)).sum() >= pods
        && quotas.left(work.queue(), Iterables.concat(Iterables.transform(hosts, Host::pods)))
            >= pods * work.gpus();
  }

  Host choose(Work work, List<Host> candidates) {
    return candidates.stream()
        .filter(host -> placesOn(host, work) > 0)
        .min(Comparator.comparing(Host::isAvoided).thenComparingLong(Host::freeShare))
        .orElseThrow();
  }

  /** As in Kubernetes, every node makes a domain, though it is tainted or not ready. */
  private boolean spreadAllows(Work work, String domain) {
    Map<String, Integer> counts = new HashMap<>(Map.of(domain, 0));
    for (Host host : hosts) {
      long pods =
          host.pods().stream()
              .filter(
                  pod ->
                      pod.shape().tags().contains(work.name())
                          && pod.mobility() != Pod.Mobility.TERMINATING)
              .count();
      counts.merge(domainOf(host, work), (int) pods, Integer::sum);
    }
    return Collections.min(counts.values()).equals(counts.get(domain));
  }

  private static String domainOf(Host host, Work work) {
    return work.needs().spreadKey().equals(NodeLabels.ZONE) ? host.pool().zone() : host.name();
  }
}
