package io.nodekeel.engine.internal.placement;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Which pods are in which topology domains, for the {@link NeighborRule}s. Counts are made when a
 * rule first asks for them and kept up to date from then on, so a cluster without rules pays
 * nothing.
 */
final class Topology {

  /** The counts for the pods that have one tag. */
  private static final class Tag {
    /** The bins that hold such a pod, or once did. */
    final Set<Bin> hosts = new LinkedHashSet<>();

    /** By topology key: the domain of each such pod. */
    final Map<String, Multiset<Object>> matchingPods = new HashMap<>();

    /** By topology key: the domain of each pod with anti-affinity to such pods. */
    final Map<String, Multiset<Object>> antiAffinityPods = new LinkedHashMap<>();

    final List<SpreadCount> spreads = new ArrayList<>();
  }

  private final List<Bin> bins;
  private final Map<String, Tag> tags = new HashMap<>();
  private final Map<SpreadDomains.Key, SpreadDomains> spreadDomains = new HashMap<>();

  /** Counts the bins that are present, and is told of every later change to them. */
  Topology(List<Bin> bins) {
    this.bins = bins;
    for (Bin bin : bins) {
      if (bin.present) {
        countNode(bin, 1);
      }
    }
  }

  /** Whether rules could have anything to do with such a pod. */
  static boolean concerns(PodShape shape) {
    return !shape.tags().isEmpty() || !shape.neighborRules().isEmpty();
  }

  /** Counts a node and its pods in, or with a negative sign out. */
  void countNode(Bin bin, int sign) {
    spreadDomains.values().forEach(domains -> domains.countNode(bin, sign));
    bin.neighbors().forEach(pod -> countPod(pod, bin, sign));
  }

  void countPod(Pod pod, Bin bin, int sign) {
    for (String name : pod.shape().tags()) {
      Tag tag = tag(name);
      tag.hosts.add(bin);
      tag.matchingPods.forEach((key, domains) -> count(domains, bin.domain(key), sign));
      if (spreads(pod)) {
        tag.spreads.forEach(spread -> spread.countPod(bin, sign));
      }
    }
    for (NeighborRule rule : pod.shape().neighborRules()) {
      if (rule instanceof NeighborRule.Apart) {
        count(
            tag(rule.tag())
                .antiAffinityPods
                .computeIfAbsent(rule.topologyKey(), key -> HashMultiset.create()),
            bin.domain(rule.topologyKey()),
            sign);
      }
    }
  }

  /** Whether any rule, its own or another pod's, limits where such a pod may go. */
  boolean constrains(PodShape pod) {
    return !pod.neighborRules().isEmpty()
        || pod.tags().stream().anyMatch(name -> !tag(name).antiAffinityPods.isEmpty());
  }

  /** The first rule that keeps the pod off the bin, which need not be in the fleet. */
  @Nullable NeighborRule violatedRule(PodShape pod, Bin bin) {
    for (NeighborRule rule : pod.neighborRules()) {
      if (!holds(rule, pod, bin.domain(rule.topologyKey()))) {
        return rule;
      }
    }
    for (String name : pod.tags()) {
      for (Map.Entry<String, Multiset<Object>> antiAffinityPods :
          tag(name).antiAffinityPods.entrySet()) {
        if (antiAffinityPods.getValue().contains(bin.domain(antiAffinityPods.getKey()))) {
          return new NeighborRule.Apart(name, antiAffinityPods.getKey());
        }
      }
    }
    return null;
  }

  /** About how many of {@code wanted} such pods their rules would let onto one new node. */
  int mostOnOneNode(PodShape pod, int wanted) {
    int most = wanted;
    for (NeighborRule rule : pod.neighborRules()) {
      if (!pod.tags().contains(rule.tag())) {
        continue;
      }
      if (rule instanceof NeighborRule.Spread spread) {
        most = Math.min(most, spreadCount(spread, pod).shareOfOneNode(wanted));
      } else if (rule instanceof NeighborRule.Apart) {
        most = 1;
      }
    }
    return most;
  }

  private boolean holds(NeighborRule rule, PodShape pod, @Nullable Object domain) {
    if (rule instanceof NeighborRule.Apart) {
      return domain == null || !matchingPods(rule).contains(domain);
    } else if (domain == null) {
      return false;
    } else if (rule instanceof NeighborRule.Spread spread) {
      return spreadCount(spread, pod).permits(pod, domain);
    }
    return matchingPods(rule).contains(domain) || isFirstOfAffinitySeries(pod);
  }

  private boolean isFirstOfAffinitySeries(PodShape pod) {
    for (NeighborRule rule : pod.neighborRules()) {
      if (rule instanceof NeighborRule.Near
          && !(pod.tags().contains(rule.tag()) && matchingPods(rule).isEmpty())) {
        return false;
      }
    }
    return true;
  }

  private Multiset<Object> matchingPods(NeighborRule rule) {
    Tag tag = tag(rule.tag());
    Multiset<Object> known = tag.matchingPods.get(rule.topologyKey());
    if (known != null) {
      return known;
    }
    Multiset<Object> domains = HashMultiset.create();
    forEachMatchingPod(rule.tag(), (pod, bin) -> count(domains, bin.domain(rule.topologyKey()), 1));
    tag.matchingPods.put(rule.topologyKey(), domains);
    return domains;
  }

  private SpreadCount spreadCount(NeighborRule.Spread rule, PodShape owner) {
    Tag tag = tag(rule.tag());
    for (SpreadCount known : tag.spreads) {
      if (known.isFor(rule, owner)) {
        return known;
      }
    }
    SpreadCount spread = new SpreadCount(rule, owner, domainsOf(rule, owner));
    forEachMatchingPod(rule.tag(), (pod, bin) -> spread.countPod(bin, spreads(pod) ? 1 : 0));
    tag.spreads.add(spread);
    return spread;
  }

  private SpreadDomains domainsOf(NeighborRule.Spread rule, PodShape owner) {
    return spreadDomains.computeIfAbsent(
        SpreadDomains.Key.of(rule, owner),
        key -> {
          SpreadDomains domains = new SpreadDomains(key, owner);
          bins.stream().filter(bin -> bin.present).forEach(bin -> domains.countNode(bin, 1));
          return domains;
        });
  }

  private void forEachMatchingPod(String name, BiConsumer<Pod, Bin> visitor) {
    for (Bin bin : tag(name).hosts) {
      for (Pod pod : bin.neighbors()) {
        if (bin.present && pod.shape().tags().contains(name)) {
          visitor.accept(pod, bin);
        }
      }
    }
  }

  private Tag tag(String name) {
    return tags.computeIfAbsent(name, key -> new Tag());
  }

  private static boolean spreads(Pod pod) {
    return pod.mobility() != Pod.Mobility.TERMINATING;
  }

  private static void count(Multiset<Object> domains, @Nullable Object domain, int sign) {
    if (domain != null) {
      domains.setCount(domain, domains.count(domain) + sign);
    }
  }
}
