package io.nodekeel.cli.record;

import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.Pod;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A pod, reduced to what a workload file can express.
 *
 * @param nodes stands in for the pod's selector
 * @param inGang whether it depends on the pods that started with it
 * @param losses what the file cannot express
 */
record SimplifiedPod(
    Pod pod, List<LabelRequirement> nodes, boolean inGang, Set<Caveats.Kind> losses) {
  /** Counts its node and its PodGroup if they were not found. A later attempt may find them. */
  long unknowns() {
    return Stream.of(Caveats.Kind.NODE_UNKNOWN, Caveats.Kind.POD_GROUP_UNKNOWN)
        .filter(losses::contains)
        .count();
  }

  /** Equal for pods that can be replicas of one job. */
  List<Object> kind() {
    return List.of(pod.shape(), nodes, pod.preemptible());
  }
}
