package io.nodekeel.engine.internal.placement;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.math.IntMath;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.PodShape;
import java.math.RoundingMode;

/** The tagged pods in each domain of one spread rule. Its size follows the pods, not the nodes. */
final class SpreadCount {
  private final NeighborRule.Spread rule;

  /** A pod with the rule, whose tolerations count if the rule honours taints. */
  private final PodShape owner;

  private final SpreadDomains domains;
  private final Multiset<Object> pods = HashMultiset.create(4);

  /** For each number of pods above 0, how many domains have it. */
  private int[] domainsWith = new int[4];

  SpreadCount(NeighborRule.Spread rule, PodShape owner, SpreadDomains domains) {
    this.rule = rule;
    this.owner = owner;
    this.domains = domains;
  }

  boolean isFor(NeighborRule.Spread other, PodShape pod) {
    return rule.equals(other)
        && (!rule.honorsTaints() || owner.tolerations().equals(pod.tolerations()));
  }

  /** Counts a pod on the bin in, or with a negative sign out. */
  void countPod(Bin bin, int sign) {
    Object domain = domains.domainOf(bin);
    if (domain != null) {
      int before = pods.setCount(domain, pods.count(domain) + sign);
      domainsWith = Ints.ensureCapacity(domainsWith, before + 2, before);
      domainsWith[before]--;
      domainsWith[before + sign]++;
    }
  }

  boolean permits(PodShape pod, Object domain) {
    int after = pods.count(domain) + (pod.tags().contains(rule.tag()) ? 1 : 0);
    // A new domain is its own minimum.
    return after <= rule.maxSkew()
        || after - least() <= rule.maxSkew()
        || !domains.contains(domain);
  }

  /** About how many of {@code wanted} more pods one new node could take. */
  int shareOfOneNode(int wanted) {
    return rule.topologyKey().equals(NodeLabels.HOSTNAME)
        ? domains.size() == 0 ? wanted : IntMath.saturatedAdd(least(), rule.maxSkew())
        : IntMath.divide(wanted, Math.max(1, domains.size()), RoundingMode.CEILING);
  }

  private int least() {
    if (pods.isEmpty()
        || pods.elementSet().size() < domains.size()
        || domains.size() < rule.minDomains()) {
      return 0;
    }
    int least = 1;
    while (domainsWith[least] == 0) {
      least++;
    }
    return least;
  }
}
