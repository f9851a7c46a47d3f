package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.NodeShape;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A complete reading of one node group. Immutable. */
public final class GroupState {
  /** What sets a group apart from the simplest kind. Later releases may add constants. */
  public enum Trait {
    /**
     * It can add all of the requested instances or none, which growth for gangs then asks for.
     * While such a request is unfulfilled, withdrawing or deleting any part of it cancels all of
     * it.
     */
    ATOMIC_GROWTH,
    /**
     * Deleting named instances may cost another one, because the cloud has the last word. The
     * default policy then replaces none of its nodes for a mere saving.
     */
    BEST_EFFORT_DELETION,
    /**
     * Lowering the target may cost an instance that no listing showed yet. Unfulfilled growth is
     * then withdrawn only after it has failed or timed out.
     */
    BEST_EFFORT_WITHDRAWAL,
    /**
     * Nothing is deleted or withdrawn while any node of the group holds a pod that must not be
     * evicted. For users who cannot accept the risk of the two traits above.
     */
    STRICT_SHRINKING
  }

  /**
   * Growth that failed after it was accepted, where the cloud names no instance. Immutable, and
   * equal by value.
   */
  public static final class GrowthFailure {
    private final Instant occurredAt;
    private final CloudError error;

    public GrowthFailure(Instant occurredAt, CloudError error) {
      this.occurredAt = requireNonNull(occurredAt);
      this.error = requireNonNull(error);
    }

    public Instant occurredAt() {
      return occurredAt;
    }

    public CloudError error() {
      return error;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof GrowthFailure that
          && occurredAt.equals(that.occurredAt)
          && error.equals(that.error);
    }

    @Override
    public int hashCode() {
      return Objects.hash(occurredAt, error);
    }

    @Override
    public String toString() {
      return error + " at " + occurredAt;
    }
  }

  private final int minSize;
  private final int maxSize;
  private final int targetSize;
  private final ImmutableList<Instance> instances;
  private final @Nullable Instant observedAt;
  private final @Nullable NodeShape template;
  private final OptionalDouble pricePerHour;
  private final CapacityType capacityType;
  private final ImmutableSet<Trait> traits;
  private final @Nullable String quotaPool;
  private final @Nullable GrowthFailure growthFailure;
  private final @Nullable String growthPause;
  private final @Nullable String shrinkPause;
  private final OptionalInt capacityHint;
  private final ImmutableList<ConditionRule> repairConditions;

  private GroupState(Builder builder) {
    minSize = builder.minSize;
    maxSize = builder.maxSize;
    targetSize = builder.targetSize;
    instances = builder.instances;
    observedAt = builder.observedAt;
    template = builder.template;
    pricePerHour = builder.pricePerHour;
    capacityType = builder.capacityType;
    traits = builder.traits;
    quotaPool = builder.quotaPool;
    growthFailure = builder.growthFailure;
    growthPause = builder.growthPause;
    shrinkPause = builder.shrinkPause;
    capacityHint = builder.capacityHint;
    repairConditions = builder.repairConditions;
  }

  /** Starts an empty on-demand group with the given bounds on its target size. */
  public static Builder builder(int minSize, int maxSize) {
    return new Builder(minSize, maxSize);
  }

  public Builder toBuilder() {
    Builder builder = new Builder(minSize, maxSize).targetSize(targetSize).instances(instances);
    builder.observedAt = observedAt;
    builder.template = template;
    builder.pricePerHour = pricePerHour;
    builder.capacityType = capacityType;
    builder.traits = traits;
    builder.quotaPool = quotaPool;
    builder.growthFailure = growthFailure;
    builder.growthPause = growthPause;
    builder.shrinkPause = shrinkPause;
    builder.capacityHint = capacityHint;
    builder.repairConditions = repairConditions;
    return builder;
  }

  public int minSize() {
    return minSize;
  }

  public int maxSize() {
    return maxSize;
  }

  /**
   * The size that the group is heading for once all accepted changes are done. It may lie outside
   * the bounds if someone else has set it.
   */
  public int targetSize() {
    return targetSize;
  }

  /** Every instance, those that have not registered or are being deleted included. */
  public ImmutableList<Instance> instances() {
    return instances;
  }

  /** When the listing began, if it comes from a cache. Absent means that it was just made. */
  public Optional<Instant> observedAt() {
    return Optional.ofNullable(observedAt);
  }

  /** What a new node offers to pods. Without it, the group grows only once a node has been seen. */
  public Optional<NodeShape> template() {
    return Optional.ofNullable(template);
  }

  /** The price of one node, in a currency that all groups share. */
  public OptionalDouble pricePerHour() {
    return pricePerHour;
  }

  public CapacityType capacityType() {
    return capacityType;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** A name shared by groups that draw on one cloud quota; a quota error backs all of them off. */
  public Optional<String> quotaPool() {
    return Optional.ofNullable(quotaPool);
  }

  /** The latest such failure. It applies only to growth that was requested no later than it. */
  public Optional<GrowthFailure> growthFailure() {
    return Optional.ofNullable(growthFailure);
  }

  /** Why the group cannot grow just now, such as a deletion of several steps being under way. */
  public Optional<String> growthPause() {
    return Optional.ofNullable(growthPause);
  }

  /** Why nothing at all may be taken from the group just now, unfulfilled growth included. */
  public Optional<String> shrinkPause() {
    return Optional.ofNullable(shrinkPause);
  }

  /**
   * How many more nodes the cloud's advice and quota let one expect. It may be wrong either way, so
   * it only orders groups: one that promises too few is tried last.
   */
  public OptionalInt capacityHint() {
    return capacityHint;
  }

  /**
   * The cloud's own conditions for broken GPUs and coming maintenance. They apply where the user
   * turns repair on and lists none.
   */
  public ImmutableList<ConditionRule> repairConditions() {
    return repairConditions;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GroupState that
        && Objects.equals(observedAt, that.observedAt)
        && saysTheSameAs(that);
  }

  /** Whether the two readings differ in nothing but their age. */
  public boolean saysTheSameAs(GroupState other) {
    return minSize == other.minSize
        && maxSize == other.maxSize
        && targetSize == other.targetSize
        && capacityType == other.capacityType
        && pricePerHour.equals(other.pricePerHour)
        && traits.equals(other.traits)
        && Objects.equals(template, other.template)
        && Objects.equals(quotaPool, other.quotaPool)
        && Objects.equals(growthFailure, other.growthFailure)
        && Objects.equals(growthPause, other.growthPause)
        && Objects.equals(shrinkPause, other.shrinkPause)
        && capacityHint.equals(other.capacityHint)
        && repairConditions.equals(other.repairConditions)
        && instances.equals(other.instances);
  }

  @Override
  public int hashCode() {
    return Objects.hash(minSize, maxSize, targetSize, instances);
  }

  @Override
  public String toString() {
    return "target "
        + targetSize
        + " in "
        + minSize
        + ".."
        + maxSize
        + ", "
        + instances.size()
        + " instances";
  }

  /** Builds a {@link GroupState}. Not thread-safe. */
  public static final class Builder {
    private int minSize;
    private int maxSize;
    private int targetSize;
    private ImmutableList<Instance> instances = ImmutableList.of();
    private @Nullable Instant observedAt;
    private @Nullable NodeShape template;
    private OptionalDouble pricePerHour = OptionalDouble.empty();
    private CapacityType capacityType = CapacityType.ON_DEMAND;
    private ImmutableSet<Trait> traits = ImmutableSet.of();
    private @Nullable String quotaPool;
    private @Nullable GrowthFailure growthFailure;
    private @Nullable String growthPause;
    private @Nullable String shrinkPause;
    private OptionalInt capacityHint = OptionalInt.empty();
    private ImmutableList<ConditionRule> repairConditions = ImmutableList.of();

    private Builder(int minSize, int maxSize) {
      bounds(minSize, maxSize);
    }

    public Builder bounds(int minSize, int maxSize) {
      checkArgument(
          0 <= minSize && minSize <= maxSize,
          "bounds need 0 <= min <= max, not %s and %s",
          minSize,
          maxSize);
      this.minSize = minSize;
      this.maxSize = maxSize;
      return this;
    }

    public Builder targetSize(int targetSize) {
      checkArgument(targetSize >= 0, "the target size is negative: %s", targetSize);
      this.targetSize = targetSize;
      return this;
    }

    public Builder instances(Collection<Instance> instances) {
      this.instances = ImmutableList.copyOf(instances);
      return this;
    }

    /** Sets the target size, the instances and their age from a cache. */
    public Builder contents(InstanceCache.Contents contents) {
      return targetSize(contents.targetSize())
          .instances(contents.instances())
          .observedAt(contents.listedAt());
    }

    public Builder observedAt(Instant observedAt) {
      this.observedAt = requireNonNull(observedAt);
      return this;
    }

    public Builder template(NodeShape template) {
      this.template = requireNonNull(template);
      return this;
    }

    public Builder pricePerHour(double price) {
      checkArgument(
          price >= 0 && Double.isFinite(price),
          "a price must be finite and not negative: %s",
          price);
      this.pricePerHour = OptionalDouble.of(price);
      return this;
    }

    public Builder capacityType(CapacityType capacityType) {
      this.capacityType = requireNonNull(capacityType);
      return this;
    }

    /** Replaces all traits. */
    public Builder traits(Set<Trait> traits) {
      this.traits = ImmutableSet.copyOf(traits);
      return this;
    }

    public Builder quotaPool(String quotaPool) {
      this.quotaPool = requireNonNull(quotaPool);
      return this;
    }

    public Builder growthFailure(Instant occurredAt, CloudError error) {
      this.growthFailure = new GrowthFailure(occurredAt, error);
      return this;
    }

    public Builder growthPause(String cause) {
      this.growthPause = requireNonNull(cause);
      return this;
    }

    public Builder shrinkPause(String cause) {
      this.shrinkPause = requireNonNull(cause);
      return this;
    }

    public Builder capacityHint(int nodes) {
      checkArgument(nodes >= 0, "a capacity hint must not be negative: %s", nodes);
      this.capacityHint = OptionalInt.of(nodes);
      return this;
    }

    public Builder repairConditions(List<ConditionRule> rules) {
      this.repairConditions = ImmutableList.copyOf(rules);
      return this;
    }

    public GroupState build() {
      return new GroupState(this);
    }
  }
}
