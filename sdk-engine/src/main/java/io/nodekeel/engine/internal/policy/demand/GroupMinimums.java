package io.nodekeel.engine.internal.policy.demand;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.LifecycleSettings;
import java.util.List;

/** Asks for each group's minimum size. */
public final class GroupMinimums implements DemandSource {
  /**
   * Only those of groups that may have deleted a node before buying its replacement. The room that
   * this left under the cluster's limits is theirs, before any pending pod's.
   */
  public static final DemandSource AFTER_DELETING_FIRST =
      snapshot ->
          snapshot.groups().values().stream()
              .filter(
                  group ->
                      group.size() < group.state().minSize()
                          && LifecycleSettings.of(group).replaceAtMaximum())
              .map(GroupMinimums::request)
              .toList();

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
