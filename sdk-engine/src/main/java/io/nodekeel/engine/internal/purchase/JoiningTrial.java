package io.nodekeel.engine.internal.purchase;

import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.placement.Room;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * What a purchase comes to once kube-scheduler has had its say. The nodes join one at a time, and
 * each is filled with the first pods that fit it, whatever was planned for it. The pods that are
 * left need a further order, which fares the same.
 */
final class JoiningTrial {
  /** What is left after so many orders is taken to be packed as planned. */
  private static final int MOST_ORDERS = 4;

  private JoiningTrial() {}

  /** The cost of all orders; infinite if the limits leave some pod without a node. */
  static double settledCost(Packing first, Demand demand, List<Offer> offers, GrowthLimits limits) {
    GrowthLimits left = limits.copy();
    Packing order = first;
    Demand waiting = demand;
    double cost = order.cost();
    for (int i = 1; i < MOST_ORDERS && order.isComplete(); i++) {
      order.lots().forEach(lot -> left.spend(lot.offer().group(), lot.nodes()));
      waiting = stranded(order, waiting);
      if (waiting.classes() == 0) {
        break;
      }
      order = Packer.sketch(waiting, offers, left);
      cost += order.cost();
    }
    return order.isComplete() ? cost : Double.POSITIVE_INFINITY;
  }

  private static Demand stranded(Packing order, Demand demand) {
    int[] counts = demand.counts();
    int[] bound = new int[counts.length];
    for (Offer node : inOrderOfJoining(order)) {
      PriorityQueue<Integer> next =
          new PriorityQueue<>(
              Comparator.comparingInt(podClass -> demand.rank(podClass, bound[podClass])));
      Room room = node.empty();
      for (int podClass = 0; podClass < counts.length; podClass++) {
        if (bound[podClass] < counts[podClass] && room.accepts(demand.shape(podClass))) {
          next.add(podClass);
        }
      }
      while (!next.isEmpty()) {
        int podClass = next.remove();
        if (room.hasRoomFor(demand.shape(podClass))) {
          room = room.take(demand.shape(podClass));
          if (++bound[podClass] < counts[podClass]) {
            next.add(podClass);
          }
        }
      }
    }
    return demand.part(bound, counts);
  }

  /** The groups deliver side by side, each spread evenly over the whole time. */
  private static List<Offer> inOrderOfJoining(Packing order) {
    record Arrival(Offer offer, double time) {}
    Map<String, List<Offer>> byGroup = new LinkedHashMap<>();
    for (Packing.Lot lot : order.lots()) {
      byGroup
          .computeIfAbsent(lot.offer().group().id(), id -> new ArrayList<>())
          .addAll(Collections.nCopies(lot.nodes(), lot.offer()));
    }
    return byGroup.values().stream()
        .flatMap(
            nodes ->
                IntStream.range(0, nodes.size())
                    .mapToObj(i -> new Arrival(nodes.get(i), (i + 0.5) / nodes.size())))
        .sorted(Comparator.comparingDouble(Arrival::time))
        .map(Arrival::offer)
        .toList();
  }
}
