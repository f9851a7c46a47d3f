package io.nodekeel.scheduling.predict;

import static com.google.common.base.Strings.isNullOrEmpty;

import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.internal.Fields;

/** What a pod counts as in its gang. */
enum PodState {
  WAITING,
  GATED,
  /** Bound, running, or on its way to a node. */
  PLACED,
  TERMINATING,
  SUCCEEDED,
  /** Failed, or in an unknown phase. */
  LOST;

  static PodState of(Pod pod, boolean isBinding) {
    String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
    boolean isRunning = "Running".equals(phase);
    if (!isRunning && !isNullOrEmpty(phase) && !"Pending".equals(phase)) {
      return "Succeeded".equals(phase) ? SUCCEEDED : LOST;
    }
    if (pod.isMarkedForDeletion()) {
      return TERMINATING;
    }
    if (isRunning || isBinding || !isNullOrEmpty(Fields.spec(pod).getNodeName())) {
      return PLACED;
    }
    return Fields.orEmpty(Fields.spec(pod).getSchedulingGates()).isEmpty() ? WAITING : GATED;
  }
}
