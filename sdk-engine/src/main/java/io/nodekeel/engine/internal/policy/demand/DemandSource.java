package io.nodekeel.engine.internal.policy.demand;

import io.nodekeel.api.policy.ClusterSnapshot;
import java.util.List;

/**
 * A source of demand that has no pods. It says what is wanted; {@link PodlessDemand} provides it.
 */
public interface DemandSource {
  /** The requests as they stand now, the most important first. */
  List<DemandRequest> requests(ClusterSnapshot snapshot);
}
