package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pending or running pod. Immutable. Equality is identity: compare {@linkplain #id ids} to tell
 * whether two are one pod.
 */
public final class Pod {
  /** What happens to the pod when its node is to be removed. Later releases may add constants. */
  public enum Mobility {
    /** It may be evicted, and its controller will start another. */
    MOVABLE,
    /** It must not be evicted, so its node stays. */
    PROTECTED,
    /** It ends with its node and needs no eviction: a DaemonSet, mirror or reservation pod. */
    NODE_BOUND,
    /** It is shutting down. It keeps its room until it is gone, but is charged to no queue. */
    TERMINATING
  }

  /** How its scheduler chooses among the nodes that it fits. Later releases may add constants. */
  public enum Scoring {
    /** The fullest node, as KAI's bin-packing does. */
    PACK,
    /** The node with the most CPU and memory left, as kube-scheduler does by default. */
    SPREAD
  }

  /** What its owner says of Spot nodes. Later releases may add constants. */
  public enum Spot {
    /**
     * Nothing. It gets one if it is movable, or as a last resort, and is not moved from another
     * kind of node to one.
     */
    UNSTATED,
    /** It may get one, and be moved to one. */
    ALLOWED,
    /** None is bought for it, and it is moved to none. */
    FORBIDDEN
  }

  /**
   * The object that controls a pod, in the pod's namespace. Immutable.
   *
   * @param kind such as {@code ReplicaSet} or {@code Job}
   */
  public record Owner(String kind, String name) {
    public Owner {
      requireNonNull(kind);
      requireNonNull(name);
    }
  }

  private final String id;
  private final PodShape shape;
  private final Instant createdAt;
  private final int priority;
  private final Mobility mobility;
  private final @Nullable String protection;
  private final @Nullable String queue;
  private final boolean preemptible;
  private final @Nullable Gang gang;
  private final String podSet;
  private final ImmutableList<String> disruptionBudgets;
  private final ImmutableList<Integer> devices;
  private final ImmutableList<DeviceAllocation> allocations;
  private final @Nullable String hindrance;
  private final Duration scaleUpDelay;
  private final OptionalDouble gpuCharge;
  private final boolean evictedLast;
  private final boolean mayPreempt;
  private final @Nullable String schedulerMessage;
  private final @Nullable Instant unschedulableSince;
  private final Spot spot;
  private final Scoring scoring;
  private final boolean steerable;
  private final @Nullable String nominatedNode;
  private final ImmutableList<Preference> preferences;
  private final ImmutableSet<String> preferenceTags;
  private final String namespace;
  private final ImmutableMap<String, String> labels;
  private final @Nullable Owner owner;

  private Pod(Builder builder) {
    id = builder.id;
    shape = builder.shape;
    createdAt = builder.createdAt;
    priority = builder.priority;
    mobility = builder.mobility;
    protection = builder.protection;
    queue = builder.queue;
    preemptible = builder.preemptible;
    gang = builder.gang;
    podSet = builder.podSet;
    disruptionBudgets = builder.disruptionBudgets;
    devices = builder.devices;
    allocations = builder.allocations;
    hindrance = builder.hindrance;
    scaleUpDelay = builder.scaleUpDelay;
    gpuCharge = builder.gpuCharge;
    evictedLast = builder.evictedLast;
    mayPreempt = builder.mayPreempt;
    schedulerMessage = builder.schedulerMessage;
    unschedulableSince = builder.unschedulableSince;
    spot = builder.spot;
    scoring = builder.scoring;
    steerable = builder.steerable;
    nominatedNode = builder.nominatedNode;
    preferences = builder.preferences;
    preferenceTags = builder.preferenceTags;
    namespace = builder.namespace;
    labels = builder.labels;
    owner = builder.owner;
  }

  /**
   * Starts a movable, preemptible pod of priority 0, in no queue or gang.
   *
   * @param id unique in the cluster, such as {@code namespace/name}
   */
  public static Builder builder(String id, PodShape shape) {
    return new Builder(id, shape);
  }

  public Builder toBuilder() {
    Builder builder = new Builder(id, shape);
    builder.createdAt = createdAt;
    builder.priority = priority;
    builder.mobility = mobility;
    builder.protection = protection;
    builder.queue = queue;
    builder.preemptible = preemptible;
    builder.gang = gang;
    builder.podSet = podSet;
    builder.disruptionBudgets = disruptionBudgets;
    builder.devices = devices;
    builder.allocations = allocations;
    builder.hindrance = hindrance;
    builder.scaleUpDelay = scaleUpDelay;
    builder.gpuCharge = gpuCharge;
    builder.evictedLast = evictedLast;
    builder.mayPreempt = mayPreempt;
    builder.schedulerMessage = schedulerMessage;
    builder.unschedulableSince = unschedulableSince;
    builder.spot = spot;
    builder.scoring = scoring;
    builder.steerable = steerable;
    builder.nominatedNode = nominatedNode;
    builder.preferences = preferences;
    builder.preferenceTags = preferenceTags;
    builder.namespace = namespace;
    builder.labels = labels;
    builder.owner = owner;
    return builder;
  }

  public String id() {
    return id;
  }

  /** Empty text if the cluster has no namespaces. */
  public String namespace() {
    return namespace;
  }

  /** They are no part of its shape, so pods that differ only in labels are still planned as one. */
  public ImmutableMap<String, String> labels() {
    return labels;
  }

  /** Its direct controller: for a Deployment's pod, the ReplicaSet. */
  public Optional<Owner> owner() {
    return Optional.ofNullable(owner);
  }

  public PodShape shape() {
    return shape;
  }

  public Instant createdAt() {
    return createdAt;
  }

  /** Higher is served first. */
  public int priority() {
    return priority;
  }

  /** For a pending pod, what it will be once it runs. */
  public Mobility mobility() {
    return mobility;
  }

  /** Why the pod is {@linkplain Mobility#PROTECTED protected}, if that is known. */
  public Optional<String> protection() {
    return Optional.ofNullable(protection);
  }

  public Optional<String> queue() {
    return Optional.ofNullable(queue);
  }

  /** False if the pod is also charged to its queues' {@link Queue#nonPreemptibleLimit}. */
  public boolean preemptible() {
    return preemptible;
  }

  /**
   * Whether its scheduler evicts preemptible pods to start this one: those of lower priority, in
   * its own queue if it has one, and those by which other queues exceed their {@linkplain
   * Queue#guarantee guarantee}.
   */
  public boolean mayPreempt() {
    return mayPreempt;
  }

  public Optional<Gang> gang() {
    return Optional.ofNullable(gang);
  }

  /** The pod's set within its gang. */
  public String podSet() {
    return podSet;
  }

  /** The ids of the {@linkplain ClusterState#disruptionBudgets budgets} that cover the pod. */
  public ImmutableList<String> disruptionBudgets() {
    return disruptionBudgets;
  }

  /** The GPUs that a running pod is on, counted from 0; empty if that is not known. */
  public ImmutableList<Integer> devices() {
    return devices;
  }

  /**
   * What a running pod's claims hold. If this is empty, they are taken to be yet to be allocated.
   */
  public ImmutableList<DeviceAllocation> allocations() {
    return allocations;
  }

  /**
   * Why no node should be bought for the pod, if none should. A movable one is evicted without room
   * elsewhere, and no work counts on the room of a terminating one.
   */
  public Optional<String> hindrance() {
    return Optional.ofNullable(hindrance);
  }

  /** How old the pending pod has to be before a node is bought for it. */
  public Duration scaleUpDelay() {
    return scaleUpDelay;
  }

  /** The GPUs that its queues are charged, where the scheduler does not go by the request alone. */
  public OptionalDouble gpuCharge() {
    return gpuCharge;
  }

  /**
   * Whether a {@linkplain Mobility#NODE_BOUND node-bound} pod asks to be evicted after the others.
   */
  public boolean evictedLast() {
    return evictedLast;
  }

  /** The scheduler's own words on why it has not placed the pending pod, if it gave any. */
  public Optional<String> schedulerMessage() {
    return Optional.ofNullable(schedulerMessage);
  }

  /** When the scheduler first marked the pending pod unschedulable, if that is known. */
  public Optional<Instant> unschedulableSince() {
    return Optional.ofNullable(unschedulableSince);
  }

  /** A member of a gang of several pods also needs {@link Gang#spotAllowed}. */
  public Spot spot() {
    return spot;
  }

  public Scoring scoring() {
    return scoring;
  }

  /**
   * Whether the autoscaler may nominate this pending pod for a node: its scheduler tries that node
   * first, keeps its room there, and erases the nomination when an attempt fails.
   */
  public boolean steerable() {
    return steerable;
  }

  /**
   * The node for which the autoscaler, and not preemption, has nominated this pending pod. It is a
   * wish and no placement.
   */
  public Optional<String> nominatedNode() {
    return Optional.ofNullable(nominatedNode);
  }

  /** They are no part of its shape, since they do not decide where it fits. */
  public ImmutableList<Preference> preferences() {
    return preferences;
  }

  /** As {@link PodShape#tags}, for the sets of pods that some pod's preferences name. */
  public ImmutableSet<String> preferenceTags() {
    return preferenceTags;
  }

  @Override
  public String toString() {
    return id;
  }

  /** Builds a {@link Pod}. Not thread-safe. */
  public static final class Builder {
    private final String id;
    private PodShape shape;
    private Instant createdAt = Instant.EPOCH;
    private int priority;
    private Mobility mobility = Mobility.MOVABLE;
    private @Nullable String protection;
    private @Nullable String queue;
    private boolean preemptible = true;
    private @Nullable Gang gang;
    private String podSet = Gang.DEFAULT_POD_SET;
    private ImmutableList<String> disruptionBudgets = ImmutableList.of();
    private ImmutableList<Integer> devices = ImmutableList.of();
    private ImmutableList<DeviceAllocation> allocations = ImmutableList.of();
    private @Nullable String hindrance;
    private Duration scaleUpDelay = Duration.ZERO;
    private OptionalDouble gpuCharge = OptionalDouble.empty();
    private boolean evictedLast;
    private boolean mayPreempt;
    private @Nullable String schedulerMessage;
    private @Nullable Instant unschedulableSince;
    private Spot spot = Spot.UNSTATED;
    private Scoring scoring = Scoring.PACK;
    private boolean steerable;
    private @Nullable String nominatedNode;
    private ImmutableList<Preference> preferences = ImmutableList.of();
    private ImmutableSet<String> preferenceTags = ImmutableSet.of();
    private String namespace = "";
    private ImmutableMap<String, String> labels = ImmutableMap.of();
    private @Nullable Owner owner;

    private Builder(String id, PodShape shape) {
      this.id = requireNonNull(id);
      this.shape = requireNonNull(shape);
    }

    public Builder namespace(String namespace) {
      this.namespace = requireNonNull(namespace);
      return this;
    }

    /** Replaces all labels. Pods that are given the same {@link ImmutableMap} share it. */
    public Builder labels(Map<String, String> labels) {
      this.labels = ImmutableMap.copyOf(labels);
      return this;
    }

    public Builder owner(Owner owner) {
      this.owner = requireNonNull(owner);
      return this;
    }

    public Builder shape(PodShape shape) {
      this.shape = requireNonNull(shape);
      return this;
    }

    public Builder createdAt(Instant createdAt) {
      this.createdAt = requireNonNull(createdAt);
      return this;
    }

    public Builder priority(int priority) {
      this.priority = priority;
      return this;
    }

    public Builder mobility(Mobility mobility) {
      this.mobility = requireNonNull(mobility);
      this.protection = null;
      return this;
    }

    /** Protects the pod. {@code cause} completes "it cannot be evicted because …". */
    public Builder protectedBecause(String cause) {
      this.mobility = Mobility.PROTECTED;
      this.protection = requireNonNull(cause);
      return this;
    }

    public Builder queue(String queue) {
      this.queue = requireNonNull(queue);
      return this;
    }

    public Builder preemptible(boolean preemptible) {
      this.preemptible = preemptible;
      return this;
    }

    public Builder mayPreempt(boolean mayPreempt) {
      this.mayPreempt = mayPreempt;
      return this;
    }

    public Builder gang(Gang gang) {
      return gang(gang, Gang.DEFAULT_POD_SET);
    }

    public Builder gang(Gang gang, String podSet) {
      this.gang = requireNonNull(gang);
      this.podSet = requireNonNull(podSet);
      return this;
    }

    public Builder disruptionBudgets(List<String> ids) {
      this.disruptionBudgets = ImmutableList.copyOf(ids);
      return this;
    }

    public Builder devices(List<Integer> devices) {
      this.devices = ImmutableList.copyOf(devices);
      return this;
    }

    public Builder allocations(List<DeviceAllocation> allocations) {
      this.allocations = ImmutableList.copyOf(allocations);
      return this;
    }

    /** {@code cause} completes "no node is bought for it because …". */
    public Builder hinderedBecause(String cause) {
      this.hindrance = requireNonNull(cause);
      return this;
    }

    public Builder scaleUpDelay(Duration delay) {
      this.scaleUpDelay = requireNonNull(delay);
      return this;
    }

    public Builder gpuCharge(double gpus) {
      checkArgument(
          gpus >= 0 && Double.isFinite(gpus),
          "a GPU charge must be finite and not negative: %s",
          gpus);
      this.gpuCharge = OptionalDouble.of(gpus);
      return this;
    }

    public Builder evictedLast(boolean evictedLast) {
      this.evictedLast = evictedLast;
      return this;
    }

    public Builder schedulerMessage(String message) {
      this.schedulerMessage = requireNonNull(message);
      return this;
    }

    public Builder unschedulableSince(Instant time) {
      this.unschedulableSince = requireNonNull(time);
      return this;
    }

    /** {@link Scoring#PACK} by default. */
    public Builder scoring(Scoring scoring) {
      this.scoring = requireNonNull(scoring);
      return this;
    }

    public Builder steerable(boolean steerable) {
      this.steerable = steerable;
      return this;
    }

    public Builder nominatedNode(String nodeName) {
      this.nominatedNode = requireNonNull(nodeName);
      return this;
    }

    public Builder spot(Spot spot) {
      this.spot = requireNonNull(spot);
      return this;
    }

    public Builder preferences(List<Preference> preferences) {
      this.preferences = ImmutableList.copyOf(preferences);
      return this;
    }

    public Builder preferenceTags(Set<String> tags) {
      this.preferenceTags = tags.isEmpty() ? ImmutableSet.of() : ImmutableSet.copyOf(tags);
      return this;
    }

    public Pod build() {
      return new Pod(this);
    }
  }
}
