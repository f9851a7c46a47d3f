package io.nodekeel.engine.internal.group.growth;

import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One group's target and instances as the cache has them, and what changed since the last look. */
public final class CachedInstances {
  private final String groupId;
  private final InstanceCache cache;
  private final Set<String> changedInstances;
  private final MachineLosses losses;
  private InstanceCache.@Nullable Contents contents;
  private @Nullable GroupState described;
  private boolean deleting;

  /**
   * @param changedInstances gets the provider IDs whose nodes have to be looked at again
   */
  public CachedInstances(
      String groupId, InstanceCache cache, Set<String> changedInstances, MachineLosses losses) {
    this.groupId = groupId;
    this.cache = cache;
    this.changedInstances = changedInstances;
    this.losses = losses;
  }

  public boolean isListed() {
    return contents != null;
  }

  public int target() {
    return contents == null ? 0 : contents.targetSize();
  }

  public List<Instance> instances() {
    return contents == null ? List.of() : contents.instances();
  }

  /** Whether some instance is being deleted. */
  public boolean isDeleting() {
    return deleting;
  }

  /**
   * Takes over what the cache has now, and says whether that or the provider's description is new.
   */
  public boolean update(@Nullable GroupState state) {
    InstanceCache.Contents latest = cache.group(groupId).orElse(null);
    if (latest == null
        || state == null
        || (state.equals(described)
            && latest.targetSize() == target()
            && latest.instances().equals(instances()))) {
      return false;
    }
    reportDifferences(instances(), latest.instances());
    losses.compare(instances(), latest.instances(), state.capacityType() == CapacityType.SPOT);
    contents = latest;
    if (described == null || !described.template().equals(state.template())) {
      reportAll();
    }
    described = state;
    deleting =
        instances().stream().anyMatch(instance -> instance.state() == Instance.State.DELETING);
    return true;
  }

  /** Marks every instance as changed, so that its node is evaluated again. */
  public void reportAll() {
    instances().forEach(this::report);
  }

  /** Reports every instance that came, went or changed; others too if the order has changed. */
  private void reportDifferences(List<Instance> before, List<Instance> after) {
    int next = 0;
    for (Instance old : before) {
      boolean stays = next < after.size() && old.providerId().equals(after.get(next).providerId());
      if (!stays || !old.equals(after.get(next++))) {
        report(old);
      }
    }
    after.subList(next, after.size()).forEach(this::report);
  }

  private void report(Instance instance) {
    changedInstances.add(instance.providerId());
  }
}
