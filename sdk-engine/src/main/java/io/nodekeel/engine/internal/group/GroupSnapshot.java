package io.nodekeel.engine.internal.group;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.GroupOptions;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.internal.placement.ActiveBudgets;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.engine.internal.placement.EmptyRoom;
import io.nodekeel.engine.internal.placement.FailedGrowth;
import io.nodekeel.engine.internal.placement.Room;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

record GroupSnapshot(
    String id,
    Reading reading,
    GroupOptions options,
    Optional<NodeShape> template,
    Optional<Room> emptyRoom,
    int size,
    int upcoming,
    int withdrawable,
    int abandoned,
    int removing,
    int draining,
    Optional<Reason> growthBlocked,
    Optional<Reason> shrinkBlocked,
    FailedGrowth failedGrowth,
    DeliveryRecord deliveryRecord,
    ActiveBudgets activeBudgets)
    implements GroupView,
        EmptyRoom.Carrier,
        FailedGrowth.Carrier,
        DeliveryRecord.Carrier,
        ActiveBudgets.Carrier {

  /**
   * A state that is compared without its capacity hint. A hint only orders the groups for a
   * purchase that something else calls for, so a new one is no reason to plan again.
   */
  record Reading(GroupState state) {
    @Override
    @SuppressWarnings("ReferenceEquality") // An unchanged state is the same object.
    public boolean equals(@Nullable Object other) {
      return other instanceof Reading that
          && (state == that.state || withoutHint().saysTheSameAs(that.withoutHint()));
    }

    @Override
    public int hashCode() {
      return state.hashCode();
    }

    private GroupState withoutHint() {
      return state.toBuilder().capacityHint(0).build();
    }
  }

  @Override
  public GroupState state() {
    return reading.state();
  }
}
