package io.nodekeel.kubernetes.internal.objects;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Gang;
import java.util.Optional;

/**
 * What a gang source reads from one of its pods. Implement it as a record, which may hold more of
 * the pod than these methods ask for, such as a group size from an annotation.
 */
public interface GroupMembership {
  /** The name of the source. */
  String source();

  /** The key of the pod's group within the source; empty if it is in none. */
  String group();

  /** The pod set of the gang that the pod joins. */
  default String podSet() {
    return Gang.DEFAULT_POD_SET;
  }

  /**
   * The queue that the pod itself names. If it is in a group, the group's queue applies instead.
   */
  default Optional<String> queue() {
    return Optional.empty();
  }

  /** How the pod asks its gang to depart from the defaults. */
  default GangAnnotations annotations() {
    return GangAnnotations.NONE;
  }

  /** The IDs of the shared GPUs that the pod runs on. */
  default ImmutableList<String> gpuGroups() {
    return ImmutableList.of();
  }
}
