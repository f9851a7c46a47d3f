package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A condition on the pods in a node's topology domain, which is the nodes that share its value of a
 * label. It names those pods by a {@linkplain PodShape#tags tag}, so that pods whose other labels
 * differ keep one shape. Immutable, and equal by value.
 *
 * <p>It is one of the nested classes. Later releases may add kinds: treat a pod with a rule of an
 * unknown kind as having an {@linkplain PodShape#unevaluatedConstraint unevaluated constraint}.
 */
public abstract class NeighborRule {
  private final String tag;
  private final String topologyKey;

  private NeighborRule(String tag, String topologyKey) {
    this.tag = requireNonNull(tag);
    this.topologyKey = requireNonNull(topologyKey);
  }

  /** The pods that count. */
  public final String tag() {
    return tag;
  }

  /** The node label that makes the domains. */
  public final String topologyKey() {
    return topologyKey;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NeighborRule that
        && getClass() == that.getClass()
        && tag.equals(that.tag)
        && topologyKey.equals(that.topologyKey);
  }

  @Override
  public int hashCode() {
    return 31 * tag.hashCode() + topologyKey.hashCode();
  }

  @Override
  public String toString() {
    return getClass().getSimpleName() + " " + tag + " by " + topologyKey;
  }

  /**
   * Required pod affinity: the node has the label, and its domain a tagged pod. If no pod that any
   * of its rules of this kind would count runs anywhere, a pod that bears their tags may go first.
   * Immutable.
   */
  public static final class Near extends NeighborRule {
    public Near(String tag, String topologyKey) {
      super(tag, topologyKey);
    }
  }

  /**
   * Required pod anti-affinity: the domain has no tagged pod, and takes none while this one is
   * there. A node without the label passes. Immutable.
   */
  public static final class Apart extends NeighborRule {
    public Apart(String tag, String topologyKey) {
      super(tag, topologyKey);
    }
  }

  /**
   * Topology spread: with this pod, the domain has at most {@link #maxSkew} more tagged pods than
   * the emptiest. Terminating pods do not count. Immutable.
   */
  public static final class Spread extends NeighborRule {
    private final int maxSkew;
    private final int minDomains;
    private final NodeSelector among;
    private final boolean honorsTaints;

    public Spread(
        String tag,
        String topologyKey,
        int maxSkew,
        int minDomains,
        NodeSelector among,
        boolean honorsTaints) {
      super(tag, topologyKey);
      checkArgument(maxSkew > 0, "the greatest skew must be above 0: %s", maxSkew);
      this.maxSkew = maxSkew;
      this.minDomains = minDomains;
      this.among = requireNonNull(among);
      this.honorsTaints = honorsTaints;
    }

    public int maxSkew() {
      return maxSkew;
    }

    /** With fewer domains than this, the emptiest is taken to have no pod. */
    public int minDomains() {
      return minDomains;
    }

    /** The nodes that make up the domains. */
    public NodeSelector among() {
      return among;
    }

    /** Whether nodes with a taint that the pod does not tolerate are left out too. */
    public boolean honorsTaints() {
      return honorsTaints;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Spread that
          && super.equals(that)
          && maxSkew == that.maxSkew
          && minDomains == that.minDomains
          && among.equals(that.among)
          && honorsTaints == that.honorsTaints;
    }

    @Override
    public int hashCode() {
      return 31 * (31 * super.hashCode() + maxSkew) + among.hashCode();
    }

    @Override
    public String toString() {
      return "%s, skew %s over %s or more domains of %s%s"
          .formatted(
              super.toString(),
              maxSkew,
              minDomains,
              among,
              honorsTaints ? ", honoring taints" : "");
    }
  }
}
