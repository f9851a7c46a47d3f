package io.nodekeel.engine.internal.policy;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Room;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * How long an unneeded node is kept. It stays beyond its unneeded-time, as headroom, if pods like
 * the recent ones would otherwise have to wait for a machine, and the share of all arrivals that it
 * spares this is at least its share of the bill. A large node that small pods would pin is no
 * headroom.
 */
final class Patience {
  /** In unneeded-times. */
  private static final int EXTENSION = 14;

  /** Pods come in bursts, so room for fewer of a kind than this counts as short. */
  private static final int AMPLE_ROOM = 4;

  private final Draft draft;
  private final Closures closures;

  /** How many pods of each recent shape fit on the nodes that stay, up to what is ample. */
  private final Map<PodShape, Integer> room = new HashMap<>();

  private final Multiset<PodShape> granted = HashMultiset.create();
  private final Supplier<Double> busyCost = Suppliers.memoize(this::costOfBusyNodes);

  Patience(Draft draft, Closures closures) {
    this.closures = closures;
    this.draft = draft;
  }

  /** For the next unneeded node that takes pods, whose own the fleet has already moved. */
  Duration forNext(Bin bin) {
    Duration usual = bin.group().options().unneededTime();
    Duration extension = usual.multipliedBy(EXTENSION);
    return draft.keepsHeadroom && !extension.isZero() && becomesHeadroom(bin, extension)
        ? usual.plus(extension)
        : usual;
  }

  private boolean becomesHeadroom(Bin bin, Duration extension) {
    GroupView group = bin.group();
    List<Pod> sample = draft.recent.sample();
    if (sample.isEmpty() || group.template().isEmpty() || closures.isAtRisk(group)) {
      return false;
    }
    // The node may have a taint, or lack a device, that its group's template does not.
    Room empty = bin.roomNow().vacated();
    List<PodShape> spared =
        sample.stream()
            .map(Pod::shape)
            .filter(
                shape ->
                    roomFor(shape) < AMPLE_ROOM
                        && draft.market.suits(group, shape)
                        && empty.accepts(shape))
            .toList();
    if (spared.isEmpty()) {
      return false;
    }
    // Each further node for the same pods is taken to be reached half as often.
    double arrivals =
        spared.stream().mapToDouble(shape -> Math.pow(0.5, granted.count(shape))).sum();
    Duration sampled = Duration.between(sample.get(0).createdAt(), draft.context.now());
    NodeShape template = group.template().get();
    boolean pays = arrivals / sample.size() * busyCost.get() >= draft.market.cost(group, template);
    if (arrivals * extension.toSeconds() < sampled.toSeconds() || !(pays || isHardToGet(group))) {
      return false;
    }
    for (PodShape shape : ImmutableSet.copyOf(spared)) {
      granted.add(shape);
      room.merge(shape, Room.empty(template).capacityFor(shape, AMPLE_ROOM), Integer::sum);
    }
    return true;
  }

  /** A node that is given back in a stockout cannot be had again. */
  private static boolean isHardToGet(GroupView group) {
    return group.growthBlocked().filter(why -> why.code() == Reason.Code.BACKED_OFF).isPresent();
  }

  private int roomFor(PodShape shape) {
    return room.computeIfAbsent(shape, this::roomOnBusyNodes);
  }

  private int roomOnBusyNodes(PodShape shape) {
    int found = 0;
    for (Iterator<Bin> bins = draft.fleet.bins().iterator();
        bins.hasNext() && found < AMPLE_ROOM; ) {
      Bin bin = bins.next();
      if (bin.exists() && bin.isOpen() && !bin.isClosed() && !bin.isIdle()) {
        found += bin.room().capacityFor(shape, AMPLE_ROOM);
      }
    }
    return found;
  }

  private double costOfBusyNodes() {
    return draft.fleet.existing().stream()
        .filter(bin -> bin.isManaged() && !bin.isIdle())
        .mapToDouble(bin -> draft.market.cost(bin.group(), bin.room().shape()))
        .sum();
  }
}
