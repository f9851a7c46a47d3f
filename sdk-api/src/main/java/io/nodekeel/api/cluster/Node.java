package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node that has registered with the cluster, and the pods that hold room on it. Immutable. */
public final class Node {
  private final String name;
  private final String providerId;
  private final NodeShape shape;
  private final Instant createdAt;
  private final boolean ready;
  private final boolean cordoned;
  private final boolean deletionDelayed;
  private final boolean excludedFromLoadBalancers;
  private final boolean gpusUnknown;
  private final boolean replacementRequested;
  private final ImmutableList<NodeCondition> conditions;
  private final @Nullable String protection;
  private final ImmutableList<Pod> pods;

  private Node(Builder builder) {
    name = builder.name;
    providerId = builder.providerId;
    shape = builder.shape;
    createdAt = builder.createdAt;
    ready = builder.ready;
    cordoned = builder.cordoned;
    deletionDelayed = builder.deletionDelayed;
    excludedFromLoadBalancers = builder.excludedFromLoadBalancers;
    gpusUnknown = builder.gpusUnknown;
    replacementRequested = builder.replacementRequested;
    conditions = builder.conditions;
    protection = builder.protection;
    pods = builder.pods;
  }

  /**
   * Starts a ready node without pods.
   *
   * @param providerId {@code spec.providerID}, which ties the node to a cloud instance; may be
   *     empty
   */
  public static Builder builder(String name, String providerId, NodeShape shape) {
    return new Builder(name, providerId, shape);
  }

  public Builder toBuilder() {
    Builder builder = new Builder(name, providerId, shape);
    builder.protection = protection;
    builder.deletionDelayed = deletionDelayed;
    builder.excludedFromLoadBalancers = excludedFromLoadBalancers;
    builder.gpusUnknown = gpusUnknown;
    builder.replacementRequested = replacementRequested;
    builder.conditions = conditions;
    return builder.createdAt(createdAt).ready(ready).cordoned(cordoned).pods(pods);
  }

  public String name() {
    return name;
  }

  public String providerId() {
    return providerId;
  }

  public NodeShape shape() {
    return shape;
  }

  /** When the node registered. */
  public Instant createdAt() {
    return createdAt;
  }

  public boolean ready() {
    return ready;
  }

  /** Whether someone has marked it unschedulable. Nodekeel never sets or clears that mark. */
  public boolean cordoned() {
    return cordoned;
  }

  /** Whether some controller asks for a little time between the drain and the deletion. */
  public boolean deletionDelayed() {
    return deletionDelayed;
  }

  /**
   * Whether Nodekeel has told load balancers to avoid it. The taint and label by which it does so
   * are left out of the {@linkplain #shape shape}.
   */
  public boolean excludedFromLoadBalancers() {
    return excludedFromLoadBalancers;
  }

  /** Whether it may have GPUs that cannot be seen, so that too few in its shape are no fault. */
  public boolean gpusUnknown() {
    return gpusUnknown;
  }

  /** Whether an operator has asked for it to be replaced. */
  public boolean replacementRequested() {
    return replacementRequested;
  }

  /** Those of its status. {@link #ready} does not depend on them. */
  public ImmutableList<NodeCondition> conditions() {
    return conditions;
  }

  /** Why the node must never be removed, if it must not. */
  public Optional<String> protection() {
    return Optional.ofNullable(protection);
  }

  public ImmutableList<Pod> pods() {
    return pods;
  }

  @Override
  public String toString() {
    return name;
  }

  /** Builds a {@link Node}. Not thread-safe. */
  public static final class Builder {
    private final String name;
    private final String providerId;
    private NodeShape shape;
    private Instant createdAt = Instant.EPOCH;
    private boolean ready = true;
    private boolean cordoned;
    private boolean deletionDelayed;
    private boolean excludedFromLoadBalancers;
    private boolean gpusUnknown;
    private boolean replacementRequested;
    private ImmutableList<NodeCondition> conditions = ImmutableList.of();
    private @Nullable String protection;
    private ImmutableList<Pod> pods = ImmutableList.of();

    private Builder(String name, String providerId, NodeShape shape) {
      this.name = requireNonNull(name);
      this.providerId = requireNonNull(providerId);
      this.shape = requireNonNull(shape);
    }

    public Builder shape(NodeShape shape) {
      this.shape = requireNonNull(shape);
      return this;
    }

    public Builder createdAt(Instant createdAt) {
      this.createdAt = requireNonNull(createdAt);
      return this;
    }

    public Builder ready(boolean ready) {
      this.ready = ready;
      return this;
    }

    public Builder cordoned(boolean cordoned) {
      this.cordoned = cordoned;
      return this;
    }

    public Builder deletionDelayed(boolean deletionDelayed) {
      this.deletionDelayed = deletionDelayed;
      return this;
    }

    public Builder excludedFromLoadBalancers(boolean excluded) {
      this.excludedFromLoadBalancers = excluded;
      return this;
    }

    public Builder gpusUnknown(boolean gpusUnknown) {
      this.gpusUnknown = gpusUnknown;
      return this;
    }

    public Builder replacementRequested(boolean requested) {
      this.replacementRequested = requested;
      return this;
    }

    /** Replaces all conditions. */
    public Builder conditions(Collection<NodeCondition> conditions) {
      this.conditions = ImmutableList.copyOf(conditions);
      return this;
    }

    /** Protects the node. {@code cause} completes "it stays because …". */
    public Builder protectedBecause(String cause) {
      this.protection = requireNonNull(cause);
      return this;
    }

    /** Replaces all pods. */
    public Builder pods(Collection<Pod> pods) {
      this.pods = ImmutableList.copyOf(pods);
      return this;
    }

    public Node build() {
      return new Node(this);
    }
  }
}
