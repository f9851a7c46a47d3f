package io.nodekeel.benchmarks.speed;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import java.util.ArrayList;
import java.util.List;

/** Four kinds of machine in three zones, repeated in slightly larger and dearer sizes. */
final class VariedGroups {
  static final int ZONES = 3;

  /** A kind of machine. */
  enum Kind {
    SMALL(8, 32, 0, 0.35),
    MEDIUM(32, 128, 0, 1.3),
    LARGE(64, 512, 0, 3.4),
    GPU(128, 1600, 8, 24);

    final int cpus;
    final int gib;
    final int gpus;
    final double price;

    Kind(int cpus, int gib, int gpus, double price) {
      this.cpus = cpus;
      this.gib = gib;
      this.gpus = gpus;
      this.price = price;
    }
  }

  private VariedGroups() {}

  /**
   * Adds the groups, and returns the nodes of those that have some.
   *
   * @param filled the kind whose first size has {@code nodes} nodes, in equal parts in the zones
   * @param mayGrow whether the groups of that kind may have more
   */
  static List<Node.Builder> addTo(
      SimulatedEnvironment environment, int groups, Kind filled, int nodes, boolean mayGrow) {
    List<Node.Builder> running = new ArrayList<>();
    for (int i = 0; i < groups; i++) {
      Kind kind = Kind.values()[i / ZONES % Kind.values().length];
      int step = i / (ZONES * Kind.values().length);
      NodeShape shape =
          NodeShape.builder(
                  Resources.ofMib(
                      kind.cpus * 1_000L + step * 500L, kind.gib * 1_024L + step * 700L))
              .gpus(kind.gpus)
              .label(NodeLabels.ZONE, "zone-" + i % ZONES)
              .build();
      int size = kind == filled && step == 0 ? (nodes + i % ZONES) / ZONES : 0;
      for (String providerId :
          environment.addGroup(
              "group-" + i,
              shape,
              kind.price * (1 + step * 0.012),
              size,
              kind == filled && !mayGrow ? size : SimulatedEnvironment.AMPLE)) {
        String name = "node-" + running.size();
        running.add(
            Node.builder(
                    name, providerId, shape.toBuilder().label(NodeLabels.HOSTNAME, name).build())
                .createdAt(SimulatedEnvironment.LONG_AGO)
                .ready(true));
      }
    }
    return running;
  }
}
