package io.nodekeel.engine.internal.classic;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Cluster Autoscaler's simulated scheduler: last time's node if it fits, else the next that does.
 */
final class HintedPlacer {
  private final Fleet fleet;
  private final Map<String, Assignment.Target> lastHints;
  private final Map<PodShape, Integer> searchFrom = new HashMap<>();

  HintedPlacer(Fleet fleet, Map<String, Assignment.Target> lastHints) {
    this.fleet = fleet;
    this.lastHints = lastHints;
  }

  boolean place(Pod pod, Predicate<Bin> allowed) {
    Bin hinted = hintedBin(pod);
    if (hinted != null && allowed.test(hinted) && fleet.place(pod, hinted)) {
      return true;
    }
    // Like the original, the search resumes after the last node that it chose.
    List<Bin> bins = fleet.candidates(pod.shape());
    int start = searchFrom.getOrDefault(pod.shape(), 0);
    for (int i = 0; i < bins.size(); i++) {
      int index = (start + i) % bins.size();
      if (allowed.test(bins.get(index)) && fleet.place(pod, bins.get(index))) {
        searchFrom.put(pod.shape(), index + 1);
        return true;
      }
    }
    return false;
  }

  ImmutableMap<String, Assignment.Target> hints() {
    ImmutableMap.Builder<String, Assignment.Target> hints = ImmutableMap.builder();
    fleet.placements().forEach(placed -> hints.put(placed.pod().id(), placed.bin().target()));
    return hints.buildKeepingLast();
  }

  private @Nullable Bin hintedBin(Pod pod) {
    Assignment.Target hint = lastHints.get(pod.id());
    if (hint instanceof Assignment.NewNode slot) {
      List<Bin> upcoming = fleet.newNodes(slot.groupId());
      return slot.index() < upcoming.size() ? upcoming.get(slot.index()) : null;
    }
    return hint instanceof Assignment.ExistingNode node
        ? fleet.named(node.name()).orElse(null)
        : null;
  }
}
