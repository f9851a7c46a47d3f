package io.nodekeel.engine.internal.policy.demand;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.policy.ClusterSnapshot;
import java.util.List;

/** Passes on the cluster's capacity requests of some kinds. */
public record CapacityRequests(ImmutableSet<CapacityRequest.Kind> kinds) implements DemandSource {
  /** Room for jobs that have no pods yet. */
  public static final CapacityRequests JOBS =
      new CapacityRequests(
          ImmutableSet.of(CapacityRequest.Kind.PROVISION, CapacityRequest.Kind.CHECK));

  public static final CapacityRequests BUFFERS =
      new CapacityRequests(ImmutableSet.of(CapacityRequest.Kind.BUFFER));

  @Override
  public List<DemandRequest> requests(ClusterSnapshot snapshot) {
    return snapshot.cluster().capacityRequests().stream()
        .filter(request -> kinds.contains(request.kind()))
        .<DemandRequest>map(DemandRequest.Pods::new)
        .toList();
  }
}
