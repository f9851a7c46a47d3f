package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Placement;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The placement routine as third-party policies see it. */
public final class ScratchPlacement implements Placement {
  private final ClusterSnapshot snapshot;
  private final Fleet fleet;

  private final GrowthLimits growthLimits;

  public ScratchPlacement(ClusterSnapshot snapshot) {
    this.snapshot = snapshot;
    fleet = new Fleet(snapshot);

    growthLimits = new GrowthLimits(snapshot);
  }

  @Override
  public Optional<Assignment> place(Pod pod) {
    return fleet.placeTightest(pod, bin -> true)
        ? Optional.of(fleet.placements().get(fleet.placements().size() - 1).assignment())
        : Optional.empty();
  }

  @Override
  public boolean addNode(String groupId) {
    GroupView group = snapshot.groups().get(groupId);
    if (group == null || growthLimits.remaining(group) < 1) {
      return false;
    }
    growthLimits.spend(group, 1);
    fleet.onRollBack(() -> growthLimits.spend(group, -1));
    fleet.addNode(group);
    return true;
  }

  @Override
  public boolean removeNode(String nodeName) {
    Bin bin = fleet.named(nodeName).orElse(null);
    return bin != null
        && !bin.isClaimed()
        && Evictions.hold(bin.view().node()).isEmpty()
        && fleet.vacate(bin, other -> true).isEmpty();
  }

  @Override
  public boolean allOrNothing(BooleanSupplier attempt) {
    int mark = fleet.mark();

    if (attempt.getAsBoolean()) {
      return true;
    }
    fleet.rollBack(mark);

    return false;
  }
}
