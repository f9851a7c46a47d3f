package io.nodekeel.engine.internal.billing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Multiset;
import com.google.common.math.LongMath;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.internal.price.ResourcePrices;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.GpuResources;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Splits the cost of nodes among the queues and namespaces of their pods, and what no pod requests.
 * A pod pays for the part of its node that it requests, where a GPU weighs as much as 50 CPUs or
 * 333 GiB. The queues' shares and the idle cost add up to the total, and so do the namespaces'. Not
 * thread-safe.
 */
public final class CostShares {
  /** The key of the pods that have no queue, or no namespace. */
  public static final String NONE = "";

  private final SortedMap<String, Double> byQueue = new TreeMap<>();
  private final SortedMap<String, Double> byNamespace = new TreeMap<>();
  private double idle;
  private double total;

  /**
   * What the groups that have a price cost per hour. Nodes that are ordered and have not registered
   * are idle.
   */
  public static CostShares perHour(ClusterSnapshot snapshot) {
    CostShares shares = new CostShares();
    Multiset<String> registered = HashMultiset.create();
    for (NodeView view : snapshot.nodes()) {
      GroupView group = view.groupId().map(snapshot.groups()::get).orElse(null);
      if (group != null) {
        registered.add(group.id());
        group
            .state()
            .pricePerHour()
            .ifPresent(price -> shares.add(view.node().shape(), view.node().pods(), price));
      }
    }
    for (GroupView group : snapshot.groups().values()) {
      int ordered = Math.max(0, group.size() - registered.count(group.id()));
      shares.addIdle(ordered * group.state().pricePerHour().orElse(0));
    }
    return shares;
  }

  /** Adds what a node costs while it runs these pods. */
  public void add(NodeShape node, Collection<Pod> pods, double cost) {
    double[] weights = pods.stream().mapToDouble(pod -> weight(pod.shape(), node)).toArray();
    double requested = Arrays.stream(weights).sum();
    // Pods may request more than the node has, as when it has lost a GPU.
    double whole = Math.max(requested, ResourcePrices.weight(node.allocatable(), gpusOn(node)));
    if (requested == 0) {
      addIdle(cost);
      return;
    }
    int index = 0;
    for (Pod pod : pods) {
      double share = cost * weights[index++] / whole;
      byQueue.merge(pod.queue().orElse(NONE), share, Double::sum);
      byNamespace.merge(pod.namespace(), share, Double::sum);
    }
    idle += cost * (whole - requested) / whole;
    total += cost;
  }

  /** Adds the cost of a machine that runs no pod. */
  public void addIdle(double cost) {
    idle += cost;
    total += cost;
  }

  public ImmutableSortedMap<String, Double> byQueue() {
    return ImmutableSortedMap.copyOfSorted(byQueue);
  }

  public ImmutableSortedMap<String, Double> byNamespace() {
    return ImmutableSortedMap.copyOfSorted(byNamespace);
  }

  public double idle() {
    return idle;
  }

  public double total() {
    return total;
  }

  private static double weight(PodShape pod, NodeShape node) {
    GpuRequest request = pod.gpus();
    double gpus =
        request.devices()
            * Math.min(1, (double) request.shareOf(node.gpuMemoryMib()) / GpuRequest.WHOLE);
    long slices = gpuSlices(pod.requests());
    if (slices > 0) {
      double slicedGpus = gpusOn(node) - node.gpus();
      gpus += slicedGpus * slices / Math.max(slices, gpuSlices(node.allocatable()));
    }
    return ResourcePrices.weight(pod.requests(), gpus);
  }

  /** The cards behind MIG or shared resources are not known, so they count as one. */
  private static int gpusOn(NodeShape node) {
    return GpuResources.cardsOn(node) + (GpuResources.areRenamedOn(node) ? 1 : 0);
  }

  private static long gpuSlices(Resources resources) {
    return resources.extended().isEmpty()
        ? 0
        : resources.extended().entrySet().stream()
            .filter(resource -> GpuResources.isGpu(resource.getKey()))
            .mapToLong(Map.Entry::getValue)
            .reduce(0, LongMath::saturatedAdd);
  }
}
