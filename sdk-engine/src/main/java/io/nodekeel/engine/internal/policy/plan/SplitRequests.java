package io.nodekeel.engine.internal.policy.plan;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the requests to groups that could not deliver a larger one whole. One goes at a time, for
 * half of what is known to be too many, which finds the free capacity in few steps. A gang cannot
 * be split, so it gets a request of its own.
 */
public final class SplitRequests implements GrowthLimits.RequestSizes {
  /** While a gang is being placed, the groups in which something had been bought before it. */
  private @Nullable Set<String> takenBeforeGang;

  /** Groups that no smaller request is left for. */
  private final Set<String> withoutSmallerRequest = new HashSet<>();

  private final List<GroupView> shortGroups;

  SplitRequests(ClusterSnapshot snapshot) {
    shortGroups =
        snapshot.groups().values().stream()
            .filter(group -> FailedGrowth.of(group).tooMany() > 0)
            .toList();
  }

  @Override
  public int roomIn(GroupView group, int bought) {
    int tooMany = shortGroups.isEmpty() ? 0 : FailedGrowth.of(group).tooMany();
    if (tooMany == 0) {
      return Integer.MAX_VALUE;
    } else if (group.upcoming() > 0) {
      return 0;
    }
    int most = Math.max(1, tooMany / 2);
    if (takenBeforeGang != null && !takenBeforeGang.contains(group.id())) {
      most =
          withoutSmallerRequest.contains(group.id())
              ? Integer.MAX_VALUE
              : Math.max(most, tooMany - 1);
    }
    return Math.max(0, most - bought);
  }

  /** Runs the placement of pods that have to start together. */
  public boolean forGang(GrowthLimits growthLimits, BooleanSupplier placement) {
    takenBeforeGang =
        shortGroups.stream()
            .filter(group -> growthLimits.bought(group) > 0)
            .map(GroupView::id)
            .collect(toImmutableSet());
    boolean placed = placement.getAsBoolean();
    takenBeforeGang = null;
    return placed;
  }

  /**
   * Lets a gang that is as large as the failed request try again, in the groups that no smaller
   * work has asked. Says whether there are any.
   */
  public boolean admitLargeGangs(GrowthLimits growthLimits) {
    return withoutSmallerRequest.addAll(
        shortGroups.stream()
            .filter(group -> growthLimits.bought(group) == 0 && growthLimits.remaining(group) > 0)
            .map(GroupView::id)
            .toList());
  }
}
