package io.nodekeel.engine.internal.classic;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.internal.price.ResourcePrices;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Cluster Autoscaler's {@code --expander=price}, with the prices that our bridge would give it. An
 * option's score is the price of its nodes over that of its pods, times a penalty for an unsuitable
 * node size. The lowest wins.
 */
final class PriceExpander implements Expander {
  /** Its price is added above and below the line, so that tiny pods do not make the ratio huge. */
  private static final Resources STABILIZATION_POD = Resources.ofMib(500, 500);

  /**
   * The preferred node has one CPU, and twice as many for each of these that the cluster's size
   * exceeds.
   */
  private static final ImmutableList<Integer> CLUSTER_SIZES = ImmutableList.of(2, 6, 20, 60, 200);

  /** Unfitness fades as an option grows toward a few times this many nodes. */
  private static final double FADING_NODES = 15;

  /** It keeps pods without GPUs off GPU nodes, and leaves price alone to decide among those. */
  private static final double GPU_UNFITNESS = 1000;

  @Override
  public List<Estimate> best(List<Estimate> options, ClusterSnapshot snapshot) {
    List<Estimate> priced =
        options.stream()
            .filter(option -> option.group().state().pricePerHour().isPresent())
            .toList();
    OptionalDouble lowestRate =
        snapshot.groups().values().stream()
            .flatMapToDouble(
                group ->
                    ResourcePrices.rate(group.state().pricePerHour(), wholeNode(group)).stream())
            .min();
    if (priced.isEmpty() || lowestRate.isEmpty()) {
      // The original buys nothing then. A baseline that strands pods would be easy to beat.
      return LEAST_WASTE.best(priced.isEmpty() ? options : priced, snapshot);
    }
    double rate = lowestRate.getAsDouble();
    int clusterSize = snapshot.cluster().nodes().size();
    return Expander.lowest(
        priced, option -> unfitness(option, clusterSize) * priceRatio(option, rate));
  }

  private static double priceRatio(Estimate option, double rate) {
    long gpuMemoryMib = option.group().template().orElseThrow().gpuMemoryMib();
    double nodes = option.nodes() * option.group().state().pricePerHour().orElseThrow();
    double pods =
        rate * option.pods().stream().mapToDouble(pod -> weight(pod.shape(), gpuMemoryMib)).sum();
    double stabilization = rate * ResourcePrices.weight(STABILIZATION_POD, 0);
    return (nodes + stabilization) / (pods + stabilization);
  }

  private static double weight(PodShape pod, long gpuMemoryMib) {
    double share = (double) pod.gpus().shareOf(gpuMemoryMib) / GpuRequest.WHOLE;
    return ResourcePrices.weight(pod.requests(), pod.gpus().devices() * share);
  }

  private static double unfitness(Estimate option, int clusterSize) {
    NodeShape node = wholeNode(option.group()).orElseThrow();
    if (node.gpus() > 0 || node.labels().containsKey(NodeLabels.GPU_MODEL)) {
      return GPU_UNFITNESS;
    }
    double preferred = 1000L << CLUSTER_SIZES.stream().filter(size -> clusterSize > size).count();
    double actual = Math.max(1, node.allocatable().cpuMillis());
    double mismatch = Math.max(preferred / actual, actual / preferred);
    return 1 + (mismatch - 1) * (1 - StrictMath.tanh((option.nodes() - 1) / FADING_NODES));
  }

  /** The template before DaemonSets are taken off, if the group declares one. */
  private static Optional<NodeShape> wholeNode(GroupView group) {
    return group.state().template().or(group::template);
  }
}
