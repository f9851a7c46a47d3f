package io.nodekeel.engine.internal.policy.quota;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Divides pending pods into the jobs that a scheduler takes one at a time. */
final class WaitingJobs {
  private WaitingJobs() {}

  /** Each gang's pods together and every other pod alone, in the order of their first pods. */
  static List<List<Pod>> of(List<Pod> pods) {
    Map<Object, List<Pod>> jobs = new LinkedHashMap<>();
    for (Pod pod : pods) {
      jobs.computeIfAbsent(pod.gang().<Object>map(Gang::id).orElse(pod), key -> new ArrayList<>())
          .add(pod);
    }
    return List.copyOf(jobs.values());
  }

  /** About the pods that the job needs quota for at once: its gang's minimum. */
  static List<Pod> firstStep(List<Pod> job) {
    long minimum =
        job.get(0)
            .gang()
            .map(gang -> gang.requiredSets().values().stream().mapToLong(Integer::longValue).sum())
            .orElse(1L);
    // Fewer than the minimum are waiting if the others run, and then each may start alone.
    return job.subList(0, minimum > job.size() ? 1 : (int) Math.max(1, minimum));
  }
}
