package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts, by topology domain, the pods that preferences name: those that run, and those that the
 * plan has placed. A rollback of the fleet takes its part of the counts back.
 */
final class TaggedPods {
  private final Fleet fleet;
  private final Map<Pod, Bin> hosts = new HashMap<>();
  private final SetMultimap<String, Pod> byTag = HashMultimap.create();

  /** By tag and topology key, the domain of each pod. It is filled in when first asked for. */
  private final Table<String, String, Multiset<Object>> domains = HashBasedTable.create();

  private int placementsSeen;

  TaggedPods(Fleet fleet) {
    this.fleet = fleet;
    for (Bin bin : fleet.existing()) {
      if (bin.view().phase() != NodeView.Phase.REMOVING) {
        for (Pod pod : bin.view().node().pods()) {
          if (!pod.preferenceTags().isEmpty() && pod.mobility() != Pod.Mobility.TERMINATING) {
            setHost(pod, bin);
          }
        }
      }
    }
  }

  /**
   * Catches up with the fleet, and takes the pods that are about to be placed off their old nodes.
   */
  void update(List<Pod> leaving) {
    int seen = placementsSeen;
    if (fleet.placements().size() > seen) {
      fleet.placementsSince(seen).forEach(placed -> move(placed.pod(), placed.bin()));
      placementsSeen = fleet.placements().size();
      fleet.onRollBack(() -> placementsSeen = seen);
    }
    leaving.stream().filter(hosts::containsKey).forEach(pod -> move(pod, null));
  }

  int count(String tag, String topologyKey, Object domain) {
    Multiset<Object> counts = domains.get(tag, topologyKey);
    if (counts == null) {
      counts = HashMultiset.create();
      for (Pod pod : byTag.get(tag)) {
        add(counts, hosts.get(pod), topologyKey, 1);
      }
      domains.put(tag, topologyKey, counts);
    }
    return counts.count(domain);
  }

  private void move(Pod pod, @Nullable Bin to) {
    if (!pod.preferenceTags().isEmpty()) {
      Bin from = hosts.get(pod);
      setHost(pod, to);
      fleet.onRollBack(() -> setHost(pod, from));
    }
  }

  private void setHost(Pod pod, @Nullable Bin to) {
    Bin from = to == null ? hosts.remove(pod) : hosts.put(pod, to);
    for (String tag : pod.preferenceTags()) {
      byTag.put(tag, pod);
      domains
          .row(tag)
          .forEach(
              (key, counts) -> {
                add(counts, from, key, -1);
                add(counts, to, key, 1);
              });
    }
  }

  private static void add(Multiset<Object> counts, @Nullable Bin bin, String key, int pods) {
    Object domain = bin == null ? null : bin.domain(key);
    if (domain != null) {
      counts.setCount(domain, counts.count(domain) + pods);
    }
  }
}
