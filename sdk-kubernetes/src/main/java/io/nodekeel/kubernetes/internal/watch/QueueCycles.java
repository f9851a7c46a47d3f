package io.nodekeel.kubernetes.internal.watch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Warns of queues that are their own ancestors, which no single object shows. Not thread-safe. */
final class QueueCycles {
  private final ClusterView view;
  private final Consumer<ObjectWarning> warnings;
  private Map<String, Queue> checked = Map.of();
  private Set<String> told = Set.of();

  QueueCycles(ClusterView view, Consumer<ObjectWarning> warnings) {
    this.view = view;
    this.warnings = warnings;
  }

  void check(Map<String, Queue> queues) {
    if (queues.equals(checked)) {
      return;
    }
    checked = queues;
    Set<String> earlier = told;
    told = onCycles(queues);
    Set<String> added = Sets.difference(told, earlier);
    view.queues().stream()
        .filter(queue -> added.contains(queue.toQueue().name()))
        .forEach(queue -> warnings.accept(queue.cycleWarning()));
  }

  private static Set<String> onCycles(Map<String, Queue> queues) {
    Set<String> found = new TreeSet<>();
    Set<String> visited = new HashSet<>();
    for (String start : queues.keySet()) {
      List<String> path = new ArrayList<>();
      String next = start;
      while (queues.containsKey(next) && visited.add(next)) {
        path.add(next);
        next = requireNonNull(queues.get(next)).parent().orElse("");
      }
      if (path.contains(next)) {
        found.addAll(path.subList(path.indexOf(next), path.size()));
      }
    }
    return found;
  }
}
