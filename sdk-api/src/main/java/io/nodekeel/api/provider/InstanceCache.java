package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The last complete listing of each group, with our own later writes laid over it. Thread-safe.
 *
 * <pre>{@code
 * InstanceCache.Listing listing = cache.startListing();
 * for (Group group : cloud.listGroups()) {       // if a page fails, the cache stays as it was
 *   listing.put(group.id(), group.target(), cloud.listInstances(group));
 * }
 * listing.commit();
 * }</pre>
 *
 * <p>A write shows at once. A listing that began before it never undoes it. One that began after it
 * and disagrees is believed only if it began at least the cloud's <em>lag</em> after the write.
 */
public final class InstanceCache {
  private final Clock clock;
  private final Duration lag;
  private final Map<String, CachedGroup> groups = new HashMap<>();
  private final Map<String, Member> members = new HashMap<>();
  private long sequence;

  /**
   * Creates an empty cache.
   *
   * @param lag how long the cloud's listings may go on showing the state before a write
   */
  public InstanceCache(Clock clock, Duration lag) {
    checkArgument(!lag.isNegative(), "the lag is negative: %s", lag);
    this.clock = requireNonNull(clock);
    this.lag = lag;
  }

  /** Call this before asking the cloud for the first page. */
  public synchronized Listing startListing() {
    return new Listing(stamp());
  }

  /** Empty until a listing of the group has been committed. */
  public synchronized Optional<Contents> group(String groupId) {
    return Optional.ofNullable(groups.get(groupId)).map(CachedGroup::contents);
  }

  /** Looks an instance up in constant time. */
  public synchronized Optional<Member> find(String providerId) {
    return Optional.ofNullable(members.get(providerId));
  }

  /** Notes that the cloud accepted a new target size for a listed group. */
  public synchronized void recordTarget(String groupId, int targetSize) {
    change(groupId, listed(groupId), group -> group.writeTarget(targetSize, stamp()));
  }

  /** Notes that the cloud accepted the creation of these instances. The target rises by as many. */
  public synchronized void recordCreated(String groupId, Collection<String> providerIds) {
    change(groupId, listed(groupId), group -> group.writeCreated(providerIds, stamp()));
  }

  /** Notes that the cloud accepted the deletion of these instances. The target falls by as many. */
  public synchronized void recordDeleted(String groupId, Collection<String> providerIds) {
    change(groupId, listed(groupId), group -> group.writeDeleted(providerIds, stamp()));
  }

  /** Drops a group that no longer exists or is no longer managed. */
  public synchronized void forget(String groupId) {
    CachedGroup group = groups.remove(groupId);
    if (group != null) {
      unindex(groupId, group.contents().instances());
    }
  }

  private CachedGroup listed(String groupId) {
    CachedGroup group = groups.get(groupId);
    if (group == null) {
      throw new IllegalStateException("group " + groupId + " has not been listed");
    }
    return group;
  }

  private CachedGroup.Stamp stamp() {
    return new CachedGroup.Stamp(++sequence, clock.instant());
  }

  private void change(String groupId, CachedGroup group, Consumer<CachedGroup> change) {
    ImmutableList<Instance> before = group.contents().instances();
    change.accept(group);
    ImmutableList<Instance> after = group.contents().instances();
    if (!before.equals(after)) {
      // Listings mostly keep their order, so re-index only between the common prefix and suffix.
      int head = equalRun(before, after);
      int tail =
          equalRun(
              before.subList(head, before.size()).reverse(),
              after.subList(head, after.size()).reverse());
      unindex(groupId, before.subList(head, before.size() - tail));
      after
          .subList(head, after.size() - tail)
          .forEach(instance -> members.put(instance.providerId(), new Member(groupId, instance)));
    }
  }

  private static int equalRun(List<Instance> one, List<Instance> other) {
    int length = 0;
    while (length < one.size()
        && length < other.size()
        && one.get(length).equals(other.get(length))) {
      length++;
    }
    return length;
  }

  private void unindex(String groupId, List<Instance> instances) {
    for (Instance instance : instances) {
      // An instance that has moved to another group keeps its newer entry.
      members.computeIfPresent(
          instance.providerId(), (id, member) -> member.groupId().equals(groupId) ? null : member);
    }
  }

  /** A listing under way. It has no effect unless it is committed. Not thread-safe. */
  public final class Listing {
    private final CachedGroup.Stamp started;
    private final Map<String, Contents> listed = new LinkedHashMap<>();

    private Listing(CachedGroup.Stamp started) {
      this.started = started;
    }

    /** Adds one group with all of its instances. */
    public Listing put(String groupId, int targetSize, Collection<Instance> instances) {
      checkArgument(targetSize >= 0, "the target size of %s is negative: %s", groupId, targetSize);
      listed.put(
          groupId, new Contents(targetSize, ImmutableList.copyOf(instances), started.time()));
      return this;
    }

    /** Swaps in all groups of this listing at once, except those that a newer one has covered. */
    public void commit() {
      synchronized (InstanceCache.this) {
        listed.forEach(
            (groupId, contents) ->
                change(
                    groupId,
                    groups.computeIfAbsent(groupId, id -> new CachedGroup(lag)),
                    group -> group.accept(contents, started)));
      }
    }
  }

  /** What is known of one group. Immutable, and equal by value. */
  public static final class Contents {
    private final int targetSize;
    private final ImmutableList<Instance> instances;
    private final Instant listedAt;

    Contents(int targetSize, ImmutableList<Instance> instances, Instant listedAt) {
      this.targetSize = targetSize;
      this.instances = requireNonNull(instances);
      this.listedAt = requireNonNull(listedAt);
    }

    public int targetSize() {
      return targetSize;
    }

    public ImmutableList<Instance> instances() {
      return instances;
    }

    /** When the listing began. */
    public Instant listedAt() {
      return listedAt;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Contents that
          && targetSize == that.targetSize
          && instances.equals(that.instances)
          && listedAt.equals(that.listedAt);
    }

    @Override
    public int hashCode() {
      return Objects.hash(targetSize, instances, listedAt);
    }

    @Override
    public String toString() {
      return "target " + targetSize + " with " + instances + " at " + listedAt;
    }
  }

  /** An instance and the group that it belongs to. Immutable, and equal by value. */
  public static final class Member {
    private final String groupId;
    private final Instance instance;

    private Member(String groupId, Instance instance) {
      this.groupId = requireNonNull(groupId);
      this.instance = requireNonNull(instance);
    }

    public String groupId() {
      return groupId;
    }

    public Instance instance() {
      return instance;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Member that
          && groupId.equals(that.groupId)
          && instance.equals(that.instance);
    }

    @Override
    public int hashCode() {
      return Objects.hash(groupId, instance);
    }

    @Override
    public String toString() {
      return instance + " in " + groupId;
    }
  }
}
