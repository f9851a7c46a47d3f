package io.nodekeel.api.cluster;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a pod asks of a node's {@linkplain Device devices}. The cluster supplies it, since only it
 * knows its scheduler's rules. Implementations are immutable, thread-safe and equal by value, and
 * {@code toString()} appears in reasons.
 */
public interface DeviceClaims {

  /**
   * The devices that the scheduler would give the pod on this node; empty if it would find none.
   *
   * @param taken all that is in use there
   * @throws IllegalArgumentException if that cannot be worked out; the message says why
   */
  Optional<ImmutableList<DeviceAllocation>> allocate(NodeShape node, List<DeviceAllocation> taken);

  /**
   * The resources among the pod's requests, GPUs included, that {@link #allocate} serves from
   * devices on a node that does not advertise them.
   */
  default Set<String> resources() {
    return Set.of();
  }

  /**
   * The node labels on which the nodes of a gang must agree for the devices to connect its pods.
   */
  default List<String> gangTopologyKeys() {
    return List.of();
  }
}
