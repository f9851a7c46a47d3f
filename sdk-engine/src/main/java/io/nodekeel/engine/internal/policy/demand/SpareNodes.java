package io.nodekeel.engine.internal.policy.demand;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import java.util.List;

/** Asks for each group's {@code spare-nodes}. */
public final class SpareNodes implements DemandSource {
  @Override
  public List<DemandRequest> requests(ClusterSnapshot snapshot) {
    return snapshot.groups().values().stream()
        .filter(group -> group.options().spareNodes() > 0)
        .map(SpareNodes::request)
        .toList();
  }

  private static DemandRequest request(GroupView group) {
    int spares = group.options().spareNodes();
    return new DemandRequest.EmptyNodes(
        group,
        spares,
        Reason.of(
            Reason.Code.WARM_SPARE,
            "Group "
                + group.id()
                + " keeps "
                + Wording.count(spares, "empty node")
                + " ready, as its spare-nodes says."));
  }
}
