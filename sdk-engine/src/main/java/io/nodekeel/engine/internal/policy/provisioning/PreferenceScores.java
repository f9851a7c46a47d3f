package io.nodekeel.engine.internal.policy.provisioning;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Doubles;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Preference;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Scores purchases by their pods' preferences. As in kube-scheduler, node affinity, pod affinity
 * and spread are each scaled from the worst option to the best, and then count equally.
 */
final class PreferenceScores {
  private enum Kind {
    NODE_AFFINITY,
    POD_AFFINITY,
    SPREAD
  }

  /** The scheduler gives a node that lacks a spread's label the worst score. */
  private static final int PODS_WITHOUT_DOMAIN = 1_000_000;

  private static final double ROUNDING = 1e-12;

  private final Supplier<TaggedPods> tagged;

  PreferenceScores(Fleet fleet) {
    tagged = Suppliers.memoize(() -> new TaggedPods(fleet));
  }

  /** The indexes of the options with the highest score, in order. */
  List<Integer> best(List<List<PlannedNode>> options) {
    List<double[]> raw = options.stream().map(this::meanScores).toList();
    double[] totals = new double[raw.size()];
    for (int kind = 0; kind < Kind.values().length; kind++) {
      int column = kind;
      DoubleSummaryStatistics range =
          raw.stream().mapToDouble(scores -> scores[column]).summaryStatistics();
      double width = range.getMax() - range.getMin();
      for (int i = 0; width > ROUNDING && i < totals.length; i++) {
        totals[i] += (raw.get(i)[kind] - range.getMin()) / width;
      }
    }
    double highest = Doubles.max(totals);
    return IntStream.range(0, totals.length)
        .filter(i -> totals[i] >= highest - ROUNDING)
        .boxed()
        .toList();
  }

  /** For each kind, the mean over the pods. Each pod sees those that come before it. */
  @SuppressWarnings("EnumOrdinal") // The kinds index an array that never leaves this class.
  private double[] meanScores(List<PlannedNode> nodes) {
    double[] scores = new double[Kind.values().length];
    List<Pod> all = nodes.stream().flatMap(node -> node.pods().stream()).toList();
    Set<String> keys =
        all.stream()
            .flatMap(pod -> pod.preferences().stream())
            .flatMap(preference -> preference.rule().stream())
            .map(NeighborRule::topologyKey)
            .collect(toImmutableSet());
    if (!keys.isEmpty()) {
      tagged.get().update(all);
    }
    Multiset<List<Object>> earlier = HashMultiset.create();
    for (PlannedNode node : nodes) {
      Map<String, String> labels = node.offer().empty().shape().labels();
      Map<String, Object> domains = new HashMap<>(Maps.filterKeys(labels, keys::contains));
      domains.put(NodeLabels.HOSTNAME, new Object());
      for (Pod pod : node.pods()) {
        for (Preference preference : pod.preferences()) {
          NeighborRule rule = preference.rule().orElse(null);
          if (rule == null) {
            scores[Kind.NODE_AFFINITY.ordinal()] +=
                preference.nodes().filter(wanted -> wanted.matches(labels)).isPresent()
                    ? preference.weight()
                    : 0;
          } else {
            Kind kind = rule instanceof NeighborRule.Spread ? Kind.SPREAD : Kind.POD_AFFINITY;
            scores[kind.ordinal()] +=
                preference.weight() * score(rule, domains.get(rule.topologyKey()), earlier);
          }
        }
        pod.preferenceTags()
            .forEach(
                tag -> domains.forEach((key, domain) -> earlier.add(List.of(tag, key, domain))));
      }
    }
    return Arrays.stream(scores).map(sum -> sum / all.size()).toArray();
  }

  private double score(NeighborRule rule, @Nullable Object domain, Multiset<List<Object>> earlier) {
    if (domain == null) {
      return rule instanceof NeighborRule.Spread ? -PODS_WITHOUT_DOMAIN : 0;
    }
    int pods =
        tagged.get().count(rule.tag(), rule.topologyKey(), domain)
            + earlier.count(List.of(rule.tag(), rule.topologyKey(), domain));
    return rule instanceof NeighborRule.Near ? Math.min(pods, 1) : -pods;
  }
}
