package io.nodekeel.engine.internal.placement;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Toleration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The domains over which pods are spread: those of the nodes that a rule takes into account. */
final class SpreadDomains {
  /**
   * What decides the domains. Most rules agree on it, and so share one count of the nodes.
   *
   * @param tolerations present if only nodes whose taints they tolerate count
   */
  record Key(String topologyKey, NodeSelector among, Optional<List<Toleration>> tolerations) {
    static Key of(NeighborRule.Spread rule, PodShape owner) {
      return new Key(
          rule.topologyKey(),
          rule.among(),
          rule.honorsTaints() ? Optional.of(owner.tolerations()) : Optional.empty());
    }
  }

  private final Key key;
  private final PodShape owner;
  private final Multiset<Object> nodes = HashMultiset.create();

  /** {@code owner} is a pod with the key's tolerations. */
  SpreadDomains(Key key, PodShape owner) {
    this.key = key;
    this.owner = owner;
  }

  /** Counts a node in, or with a negative sign out. */
  void countNode(Bin bin, int sign) {
    Object domain = domainOf(bin);
    if (domain != null) {
      nodes.setCount(domain, nodes.count(domain) + sign);
    }
  }

  /** Null if the node is not taken into account. */
  @Nullable Object domainOf(Bin bin) {
    NodeShape node = bin.initialRoom.shape();
    return key.among().matches(node.labels())
            && (key.tolerations().isEmpty() || node.taints().stream().allMatch(owner::tolerates))
        ? bin.domain(key.topologyKey())
        : null;
  }

  boolean contains(Object domain) {
    return nodes.contains(domain);
  }

  int size() {
    return nodes.elementSet().size();
  }
}
