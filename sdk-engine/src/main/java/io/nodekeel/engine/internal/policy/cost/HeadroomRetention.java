package io.nodekeel.engine.internal.policy.cost;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.Room;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Judges how long unneeded capacity is kept. A node stays beyond its unneeded-time, as headroom, if
 * pods like the recent ones would otherwise have to wait for a machine. It must serve at least as
 * large a share of the arriving pods as its share of the bill.
 */
public final class HeadroomRetention {
  /**
   * Demand that vanishes often comes back, and a node that has half booted is worth a short wait.
   */
  private static final Duration SURPLUS_TIME = Duration.ofMinutes(5);

  /** How much longer a node stays as headroom, in unneeded-times. */
  private static final int EXTENSION = 14;

  /** Pods come in bursts, so room for fewer of a kind than this counts as short. */
  private static final int AMPLE_ROOM = 4;

  private final Fleet fleet;
  private final Instant now;
  private final Market market;
  private final PinningRisk pinningRisk;
  private final PaidNodes paid;
  private final List<Pod> sample;

  /** How many pods of each recent shape fit on the nodes that stay, up to what is ample. */
  private final Map<PodShape, Integer> room = new HashMap<>();

  private final Multiset<PodShape> granted = HashMultiset.create();
  private final Supplier<Double> busyCost = Suppliers.memoize(this::costOfBusyNodes);

  HeadroomRetention(
      Fleet fleet,
      Instant now,
      Market market,
      PinningRisk pinningRisk,
      PaidNodes paid,
      List<Pod> sample) {
    this.fleet = fleet;
    this.now = now;
    this.market = market;
    this.pinningRisk = pinningRisk;
    this.paid = paid;
    this.sample = sample;
  }

  /** How long nodes that are on their way are kept when no pod needs them. */
  public static Duration surplusTime(GroupView group) {
    return Comparators.min(SURPLUS_TIME, group.options().unneededTime());
  }

  /**
   * How long to keep this unneeded node. Each node that is kept as headroom makes the next less
   * useful.
   */
  public Duration unneededTimeOf(Bin bin) {
    Duration usual = bin.group().options().unneededTime();
    Duration extension = usual.multipliedBy(EXTENSION);
    return !extension.isZero() && becomesHeadroom(bin, extension) ? usual.plus(extension) : usual;
  }

  private boolean becomesHeadroom(Bin bin, Duration extension) {
    GroupView group = bin.group();
    // A small pod that cannot be evicted could land on a node that is kept, and block its removal.
    if (sample.isEmpty() || group.template().isEmpty() || !pinningRisk.threatsTo(group).isEmpty()) {
      return false;
    }
    // The node may have a taint, or lack a device, that its group's template does not.
    Room empty = bin.roomNow().vacated();
    List<PodShape> served =
        sample.stream()
            .filter(pod -> SpotRules.isWelcome(group, pod))
            .map(Pod::shape)
            .filter(
                shape ->
                    roomFor(shape) < AMPLE_ROOM
                        && market.suits(group, shape)
                        && empty.accepts(shape))
            .toList();
    if (served.isEmpty()) {
      return false;
    }
    // Each further node for the same pods is expected to be used half as often.
    double arrivals =
        served.stream().mapToDouble(shape -> Math.pow(0.5, granted.count(shape))).sum();
    Duration sampled = Duration.between(sample.get(0).createdAt(), now);
    NodeShape template = group.template().get();
    boolean pays = arrivals / sample.size() * busyCost.get() >= market.cost(group, template);
    if (arrivals * extension.toSeconds() < sampled.toSeconds()
        || !(pays || paid.contains(bin) || isHardToGet(group))) {
      return false;
    }
    for (PodShape shape : ImmutableSet.copyOf(served)) {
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
    for (Iterator<Bin> bins = fleet.bins().iterator(); bins.hasNext() && found < AMPLE_ROOM; ) {
      Bin bin = bins.next();
      if (bin.exists() && bin.isOpen() && !bin.isClosed() && !bin.isIdle()) {
        found += bin.room().capacityFor(shape, AMPLE_ROOM);
      }
    }
    return found;
  }

  private double costOfBusyNodes() {
    return fleet.existing().stream()
        .filter(bin -> bin.isManaged() && !bin.isIdle())
        .mapToDouble(bin -> market.cost(bin.group(), bin.room().shape()))
        .sum();
  }
}
