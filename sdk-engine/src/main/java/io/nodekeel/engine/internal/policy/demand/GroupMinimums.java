package io.nodekeel.engine.internal.policy.demand;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import java.util.List;

/** Asks for each group's minimum size. */
public final class GroupMinimums implements DemandSource {
  @Override
  public List<DemandRequest> requests(ClusterSnapshot snapshot) {
    return snapshot.groups().values().stream()
        .filter(group -> group.state().minSize() > 0)
        .map(GroupMinimums::request)
        .toList();
  }

  private static DemandRequest request(GroupView group) {
    int minimum = group.state().minSize();
    return new DemandRequest.GroupSize(
        group,
        minimum,
        Reason.of(Reason.Code.GROUP_MINIMUM, "The group is below its minimum of " + minimum + "."));
  }
}
