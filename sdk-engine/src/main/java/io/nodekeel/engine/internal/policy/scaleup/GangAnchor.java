package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.GpuResources;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import java.util.Collections;
import java.util.List;

/**
 * The node of a gang's member that runs or is planned, which fixes the domains of the others.
 *
 * @param usesGpus whether that member does; one that does not leaves the GPU fabric open
 */
record GangAnchor(Bin bin, boolean usesGpus) {
  /** Whether it leaves these pods no choice of domain under the keys. */
  boolean decides(List<String> keys, List<Pod> pods) {
    return usesGpus
        || Collections.disjoint(keys, NodeScope.GPU_KEYS)
        || pods.stream().noneMatch(pod -> GpuResources.areUsedBy(pod.shape()));
  }

  /** The nodes of the scope that are in the domains which it fixes. */
  NodeScope narrow(NodeScope scope, List<String> keys) {
    return scope.around(
        bin,
        usesGpus ? keys : keys.stream().filter(key -> !NodeScope.GPU_KEYS.contains(key)).toList());
  }
}
