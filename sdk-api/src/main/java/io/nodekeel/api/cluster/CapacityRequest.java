package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * Room that is wanted for pods which do not exist, such as those of a suspended job. The plan
 * {@linkplain io.nodekeel.api.policy.ScalingPlan#capacityRequests answers} each request, and keeps
 * the room for as long as the request is in the {@link ClusterState}. Immutable.
 */
public final class CapacityRequest {
  /** What is done for the request. Later releases may add constants. */
  public enum Kind {
    /**
     * Nodes are bought as they would be for these pods if they were pending, under their gang and
     * queue.
     */
    PROVISION,
    /**
     * The same, but nothing is bought: the pods get room only on nodes that exist or are on their
     * way.
     */
    CHECK,
    /** Spare room, which comes after all other demand. Each pod counts alone, and in no queue. */
    BUFFER
  }

  private final String id;
  private final Kind kind;
  private final ImmutableList<Pod> pods;

  /**
   * @param id unique among requests, and shown to users
   * @param pods stand-ins, whose ids differ from those of all other pods and stay the same from one
   *     state to the next
   */
  public CapacityRequest(String id, Kind kind, List<Pod> pods) {
    this.id = requireNonNull(id);
    this.kind = requireNonNull(kind);
    this.pods = ImmutableList.copyOf(pods);
  }

  public String id() {
    return id;
  }

  public Kind kind() {
    return kind;
  }

  public ImmutableList<Pod> pods() {
    return pods;
  }

  @Override
  public String toString() {
    return id;
  }
}
