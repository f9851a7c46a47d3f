package io.nodekeel.cli.record;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.simulator.internal.workload.WorkloadExport;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Follows each node until it goes, and turns it into a line of {@code nodes.csv}. Not thread-safe.
 */
final class NodeTracker {
  /** A node that registers again under its old name is another. */
  private record Life(String name, Instant createdAt) {}

  /** The group is empty while it is not known. */
  private record Stay(Duration from, String group) {}

  private final Instant start;
  private final StringBuilder ended = new StringBuilder();
  private Map<Life, Stay> present = new LinkedHashMap<>();
  private Duration lastLook = Duration.ZERO;
  private long written;
  private long withoutGroup;

  NodeTracker(Instant start) {
    this.start = start;
  }

  /**
   * @param groups by node name, where that is known
   */
  void observe(List<Node> nodes, Map<String, String> groups, Instant now) {
    Duration elapsed = Comparators.max(lastLook, Duration.between(start, now));
    Set<String> knownNames = present.keySet().stream().map(Life::name).collect(toImmutableSet());
    Map<Life, Stay> next = new LinkedHashMap<>();
    for (Node node : nodes) {
      Life life = new Life(node.name(), node.createdAt());
      Stay before = present.remove(life);
      if (before == null) {
        // The cluster's clock may differ from ours, and a namesake counts until now.
        Duration stated = Comparators.max(lastLook, Duration.between(start, node.createdAt()));
        before =
            new Stay(
                knownNames.contains(node.name()) ? elapsed : Comparators.min(stated, elapsed), "");
      }
      next.put(life, new Stay(before.from(), groups.getOrDefault(node.name(), before.group())));
    }
    present.forEach((life, stay) -> end(life, stay, elapsed));
    present = next;
    lastLook = elapsed;
  }

  /** The lines of the nodes that have gone since the last call. */
  String takeEnded() {
    String lines = ended.toString();
    ended.setLength(0);
    return lines;
  }

  boolean hasLines() {
    return written > 0;
  }

  Optional<String> caveat() {
    return withoutGroup == 0
        ? Optional.empty()
        : Optional.of(
            "Nodes that were never ready and are in no known group, and so are not in the bill: "
                + Figures.count(withoutGroup)
                + ".");
  }

  private void end(Life life, Stay stay, Duration until) {
    if (stay.group().isEmpty()) {
      withoutGroup++;
    } else {
      written++;
      ended.append(WorkloadExport.nodeLine(life.name(), stay.group(), stay.from(), until));
    }
  }
}
