package io.nodekeel.engine.internal.classic;

import io.nodekeel.api.policy.ClusterSnapshot;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** How Cluster Autoscaler chooses the group to grow. */
@FunctionalInterface
interface Expander {
  /** Its default: the least idle CPU and memory. */
  Expander LEAST_WASTE = (options, snapshot) -> lowest(options, Estimate::waste);

  /**
   * The options that tie for first place. There is at least one option, and so at least one result.
   */
  List<Estimate> best(List<Estimate> options, ClusterSnapshot snapshot);

  static List<Estimate> lowest(List<Estimate> options, ToDoubleFunction<Estimate> score) {
    double least = options.stream().mapToDouble(score).min().orElseThrow();
    return options.stream().filter(option -> score.applyAsDouble(option) <= least + 1e-12).toList();
  }
}
