package io.nodekeel.engine.internal.placement;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.math.IntMath;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import java.math.RoundingMode;

/** The tagged pods in each domain of one spread rule. */
final class SpreadCount {
  private final NeighborRule.Spread rule;

  /** A pod with the rule, whose tolerations count if the rule honours taints. */
  private final PodShape owner;

  private final Multiset<Object> nodes = HashMultiset.create();
  private final Multiset<Object> pods = HashMultiset.create();

  /** Each domain's number of pods, so that the least is found without a scan. */
  private final TreeMultiset<Integer> sizes = TreeMultiset.create();

  SpreadCount(NeighborRule.Spread rule, PodShape owner) {
    this.rule = rule;
    this.owner = owner;
  }

  /** Counts a node in, or with a negative sign out. Its pods are counted apart. */
  void countNode(Bin bin, int sign) {
    change(nodes, bin, sign);
  }

  void countPod(Bin bin, int sign) {
    change(pods, bin, sign);
  }

  boolean permits(PodShape pod, Object domain) {
    int self = pod.tags().contains(rule.tag()) ? 1 : 0;
    // A new domain is its own minimum.
    return !nodes.contains(domain) || pods.count(domain) + self - least() <= rule.maxSkew();
  }

  /** About how many of {@code wanted} more pods one new node could take. */
  int shareOfOneNode(int wanted) {
    return rule.topologyKey().equals(NodeLabels.HOSTNAME)
        ? nodes.isEmpty() ? wanted : IntMath.saturatedAdd(least(), rule.maxSkew())
        : IntMath.divide(wanted, Math.max(1, sizes.size()), RoundingMode.CEILING);
  }

  private int least() {
    return sizes.isEmpty() || sizes.size() < rule.minDomains() ? 0 : sizes.elementSet().first();
  }

  private void change(Multiset<Object> counts, Bin bin, int sign) {
    Object domain = bin.domain(rule.topologyKey());
    if (domain == null || !isAmong(bin)) {
      return;
    }
    if (nodes.contains(domain)) {
      sizes.remove(pods.count(domain));
    }
    counts.setCount(domain, counts.count(domain) + sign);
    if (nodes.contains(domain)) {
      sizes.add(pods.count(domain));
    }
  }

  private boolean isAmong(Bin bin) {
    NodeShape node = bin.initialRoom.shape();
    return rule.among().matches(node.labels())
        && (!rule.honorsTaints() || node.taints().stream().allMatch(owner::tolerates));
  }
}
