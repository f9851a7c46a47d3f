package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.StateStore;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;

/**
 * The simulation's control of a cloud: its true contents, and ways to inject faults. The autoscaler
 * reaches it only through {@link #connect}.
 */
public interface Cloud extends AutoCloseable {
  /** What an instance really is. One whose deletion has begun is no longer there. */
  enum State {
    /** It has a name and no machine. */
    WAITING,
    BOOTING,
    UP,
    STOPPED
  }

  /** What becomes of orders for new instances. */
  enum Supply {
    NORMAL,
    STOCKOUT,
    SILENT_STOCKOUT,
    NO_QUOTA
  }

  /** A group's target, and its instances by provider ID in an order that a seed fixes. */
  record GroupSnapshot(int target, ImmutableMap<String, State> instances) {}

  /** Adds a group with its initial instances, and returns it as the cloud has placed it. */
  Pool add(Pool wanted);

  /** What the autoscaler has to be told of the groups, apart from the provider's own settings. */
  default Map<String, String> engineSettings() {
    return Map.of();
  }

  /** A provider for a new process. */
  CloudProvider connect(Clock clock, StateStore store);

  GroupSnapshot snapshot(Pool pool);

  /** What the node of an instance that is up has. */
  NodeShape shapeOf(Pool pool, String providerId);

  /** The model that the labels of the group's nodes name; empty if they name none. */
  default String gpuModelOf(Pool pool) {
    return "";
  }

  /** False if the target falls only in a later step, when the provider lowers it. */
  default boolean deletionLowersTarget() {
    return true;
  }

  void setSupply(Pool pool, Supply supply);

  /** Lets the group have only so many machines, and says whether this cloud can do that. */
  default boolean setCapacity(Pool pool, int machines) {
    return false;
  }

  void preempt(Pool pool, String providerId);

  /** Outdates the group's instances, and says whether this cloud can do that. */
  default boolean changeImage(Pool pool) {
    return false;
  }

  /** Has the provider report a notice for the instance, and says whether this cloud can do that. */
  default boolean giveNotice(Pool pool, String providerId, Instant deadline) {
    return false;
  }

  /** Stops an instance that has got a {@linkplain #giveNotice notice}, and boots it again. */
  default void restart(Pool pool, String providerId) {}

  /** Sets the target as an operator would. The cloud picks the victims. False if it refuses. */
  boolean resize(Pool pool, int target);

  /**
   * Injects the fault into the provider's calls to the cloud until {@link #calm}. Returns false if
   * this cloud does not support the fault.
   */
  boolean disturb(Fault fault);

  void calm();

  @Override
  default void close() {}
}
