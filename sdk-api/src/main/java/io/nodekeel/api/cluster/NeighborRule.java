package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * A condition on the pods in a node's topology domain, which is the nodes that share its value of a
 * label. It names those pods by a {@linkplain PodShape#tags tag}, so that pods whose other labels
 * differ keep one shape. Later releases may add kinds. Immutable.
 */
public sealed interface NeighborRule {
  /** The pods that count. */
  String tag();

  /** The node label that makes the domains. */
  String topologyKey();

  /**
   * Required pod affinity: the node has the label, and its domain a tagged pod. If no pod that any
   * of its rules of this kind would count runs anywhere, a pod that bears their tags may go first.
   */
  record Near(String tag, String topologyKey) implements NeighborRule {
    public Near {
      requireNonNull(tag);
      requireNonNull(topologyKey);
    }
  }

  /**
   * Required pod anti-affinity: the domain has no tagged pod, and takes none while this one is
   * there. A node without the label passes.
   */
  record Apart(String tag, String topologyKey) implements NeighborRule {
    public Apart {
      requireNonNull(tag);
      requireNonNull(topologyKey);
    }
  }

  /**
   * Topology spread: with this pod, the domain has at most {@code maxSkew} more tagged pods than
   * the emptiest. Terminating pods do not count.
   *
   * @param minDomains with fewer domains than this, the emptiest is taken to have no pod
   * @param among the nodes that make up the domains
   * @param honorsTaints whether nodes with a taint that the pod does not tolerate are left out too
   */
  record Spread(
      String tag,
      String topologyKey,
      int maxSkew,
      int minDomains,
      NodeSelector among,
      boolean honorsTaints)
      implements NeighborRule {
    public Spread {
      requireNonNull(tag);
      requireNonNull(topologyKey);
      requireNonNull(among);
      checkArgument(maxSkew > 0, "the greatest skew must be above 0: %s", maxSkew);
    }
  }
}
