package io.nodekeel.engine.internal.group.template;

import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.internal.placement.Room;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The resources that DaemonSets and other node-bound pods take from a node. */
record Overhead(Resources requests, int pods, List<HostPort> ports) {
  static final Overhead NONE = new Overhead(Resources.NONE, 0, List.of());
  static final Comparator<Overhead> BY_SIZE =
      Comparator.<Overhead>comparingLong(each -> each.requests.cpuMillis())
          .thenComparingLong(each -> each.requests.memoryBytes())
          .thenComparingInt(Overhead::pods);

  static Overhead of(Stream<PodShape> shapes) {
    List<PodShape> all = shapes.toList();
    return new Overhead(
        all.stream().map(PodShape::requests).reduce(Resources.NONE, Resources::plus),
        all.size(),
        all.stream().flatMap(shape -> shape.hostPorts().stream()).toList());
  }

  /** That of the daemons which would run on a new node of this shape. */
  static Overhead ofDaemons(List<PodShape> daemons, NodeShape template) {
    NodeShape node = Room.empty(template).shape();
    return of(daemons.stream().filter(node::admits));
  }

  /** The amounts that {@code known} does not account for. */
  Overhead beyond(Overhead known) {
    return new Overhead(requests.minus(known.requests), Math.max(0, pods - known.pods), List.of());
  }

  NodeShape takenFrom(NodeShape shape) {
    return pods == 0 && requests.equals(Resources.NONE)
        ? shape
        : shape.toBuilder()
            .allocatable(shape.allocatable().minus(requests))
            .maxPods(Math.max(0, shape.maxPods() - pods))
            .takenPorts(ports)
            .build();
  }
}
