package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.internal.placement.GpuResources;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Corrects a template's resources and GPUs by what real nodes offer. */
final class ResourceCorrection {
  /**
   * Reservations for the system explain a shortfall down to this share of the declared amount, so
   * one node is enough evidence. A node with less may be broken.
   */
  private static final double ORDINARY_SHARE = 0.85;

  private final NodeShape declared;
  private final List<Evidence> nodes;
  private final ShortfallExpiry expiry;

  ResourceCorrection(NodeShape declared, List<Evidence> newestFirst, ShortfallExpiry expiry) {
    this.declared = declared;
    this.nodes = newestFirst;
    this.expiry = expiry;
  }

  void applyTo(NodeShape.Builder shape) {
    Resources size =
        Resources.of(
            amount(node -> node.allocatable().cpuMillis(), nodes, ORDINARY_SHARE),
            amount(node -> node.allocatable().memoryBytes(), nodes, ORDINARY_SHARE));
    Set<String> names = new TreeSet<>(declared.allocatable().extended().keySet());
    nodes.forEach(node -> names.addAll(node.shape().allocatable().extended().keySet()));
    for (String name : names) {
      size = size.with(name, extended(name));
    }
    shape
        .allocatable(size)
        .maxPods((int) amount(NodeShape::maxPods, nodes, ORDINARY_SHARE))
        .gpus(gpus())
        .gpuMemoryMib(
            amount(
                NodeShape::gpuMemoryMib,
                where(node -> node.shape().gpuMemoryMib() > 0),
                ORDINARY_SHARE))
        .gpuResource(gpuResource())
        .volumeLimits(volumeLimits());
  }

  /** A node without a limit has no say, since its driver may not have started. */
  private Map<String, Integer> volumeLimits() {
    Set<String> drivers = new TreeSet<>(declared.volumeLimits().keySet());
    nodes.forEach(node -> drivers.addAll(node.shape().volumeLimits().keySet()));
    return Maps.toMap(
        drivers,
        driver ->
            (int)
                amount(
                    shape -> shape.volumeLimits().getOrDefault(driver, 0),
                    where(node -> node.shape().volumeLimits().containsKey(driver)),
                    ORDINARY_SHARE));
  }

  int gpus() {
    return (int) amount(NodeShape::gpus, nodes, 1);
  }

  /**
   * The smallest GPU count that more than half of the nodes do not exceed; empty with fewer than
   * two nodes.
   */
  OptionalInt usualGpus() {
    return nodes.size() < 2
        ? OptionalInt.empty()
        : nodes.stream()
            .mapToInt(node -> node.shape().gpus())
            .sorted()
            .skip(nodes.size() / 2)
            .findFirst();
  }

  private long extended(String name) {
    ToLongFunction<NodeShape> of = node -> node.allocatable().amountOf(name);
    // A plug-in may report a new node's devices late, and a few at a time.
    long least = Math.max(1, name.contains("/") ? of.applyAsLong(declared) : 0);
    List<Evidence> voters =
        where(node -> node.is(Evidence.Trait.SETTLED) || of.applyAsLong(node.shape()) >= least);
    if (of.applyAsLong(declared) == 0 && GpuResources.isGpu(name)) {
      // Use the median: GPUs that were partitioned by hand on a few nodes say nothing about new
      // ones.
      return median(voters.stream(), of, 0);
    }
    return amount(of, voters, ORDINARY_SHARE);
  }

  private long amount(ToLongFunction<NodeShape> of, List<Evidence> voters, double ordinaryShare) {
    long declaredAmount = of.applyAsLong(declared);
    Predicate<Evidence> isFarShort =
        node -> (double) of.applyAsLong(node.shape()) < (double) declaredAmount * ordinaryShare;
    Shortfall far = Shortfall.among(voters, isFarShort);
    if (expiry.holds(far)) {
      return largerOfNewestTwo(far, of);
    }
    List<Evidence> ordinary = voters.stream().filter(isFarShort.negate()).toList();
    // For an undeclared amount a tie goes to the larger value: the next purchase corrects an
    // overestimate, but an underestimate prevents that purchase.
    long usual =
        median(
            ordinary.stream(),
            of,
            declaredAmount > 0 || ordinary.isEmpty() ? declaredAmount : Long.MAX_VALUE);
    Shortfall slight = Shortfall.among(ordinary, node -> of.applyAsLong(node.shape()) < usual);
    return expiry.holds(slight) ? largerOfNewestTwo(slight, of) : usual;
  }

  private String gpuResource() {
    List<Evidence> voters = where(node -> node.shape().gpus() > 0);
    Shortfall renamed =
        Shortfall.among(voters, node -> !node.shape().gpuResource().equals(declared.gpuResource()));
    if (renamed.isConfirmed() || renamed.isFromOnlyNode()) {
      return renamed.newest().shape().gpuResource();
    }
    return voters.stream()
        .map(node -> node.shape().gpuResource())
        .filter(
            name ->
                2 * voters.stream().filter(node -> node.shape().gpuResource().equals(name)).count()
                    > voters.size())
        .findFirst()
        .orElse(declared.gpuResource());
  }

  private List<Evidence> where(Predicate<Evidence> condition) {
    return nodes.stream().filter(condition).toList();
  }

  private static long largerOfNewestTwo(Shortfall shortfall, ToLongFunction<NodeShape> of) {
    return shortfall.shownBy().stream()
        .limit(2)
        .map(Evidence::shape)
        .mapToLong(of)
        .max()
        .orElseThrow();
  }

  /** {@code tieBreaker} gets a vote if the number of nodes is even. */
  private static long median(
      Stream<Evidence> voters, ToLongFunction<NodeShape> of, long tieBreaker) {
    long[] votes = voters.map(Evidence::shape).mapToLong(of).toArray();
    long[] odd = votes.length % 2 == 1 ? votes : Longs.concat(votes, new long[] {tieBreaker});
    Arrays.sort(odd);
    return odd[odd.length / 2];
  }
}
