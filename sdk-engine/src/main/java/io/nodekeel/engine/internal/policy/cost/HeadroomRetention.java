package io.nodekeel.engine.internal.policy.cost;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableSet;
import com.google.common.math.Quantiles;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.Room;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Judges how long unneeded capacity is kept. A node stays beyond its unneeded-time, as headroom, if
 * the waiting that it spares pods like the recent ones is worth more than its price.
 */
public final class HeadroomRetention {
  /**
   * Demand that vanishes often comes back, and a node that has half booted is worth a short wait.
   */
  private static final Duration SURPLUS_TIME = Duration.ofMinutes(5);

  /**
   * Pods come in bursts. Each further place for a kind of pod is taken to be needed this much as
   * often.
   */
  private static final double NEXT_PLACE = 0.25;

  /** From so many places on, one more is not worth counting. */
  private static final int AMPLE_ROOM = 8;

  /** The longest that a node is unneeded before it goes, in unneeded-times. */
  private static final int LONGEST_STAY = 15;

  private final Fleet fleet;
  private final Instant now;
  private final Market market;
  private final PinningRisk pinningRisk;
  private final PaidNodes paid;
  private final Supplier<Double> waitingAnHour;
  private final List<Pod> sample;
  private final boolean hasBudget;

  /** What the busy nodes that have been counted so far cost, less the nodes that are kept. */
  private double budget;

  private int nodesCounted;

  /** The busy nodes that could take some recent pod. */
  private final Supplier<List<Room>> busyRooms = Suppliers.memoize(this::findBusyRooms);

  /** How many pods of each recent shape fit on the nodes that stay, up to what is ample. */
  private final Map<PodShape, Integer> room = new HashMap<>();

  HeadroomRetention(
      Fleet fleet,
      Instant now,
      Market market,
      PinningRisk pinningRisk,
      PaidNodes paid,
      Valuation valuation,
      List<Pod> sample) {
    waitingAnHour =
        Suppliers.memoize(
            () ->
                valuation.ofWaitingAnHour(
                    Quantiles.median()
                        .compute(
                            sample.stream()
                                .mapToDouble(pod -> market.fairCost(pod.shape()))
                                .toArray())));
    this.fleet = fleet;
    this.now = now;
    this.market = market;
    this.pinningRisk = pinningRisk;
    this.paid = paid;
    this.sample = sample;
    hasBudget = !valuation.favoursLatency();
  }

  /** How long nodes that are on their way are kept when no pod needs them. */
  public static Duration surplusTime(GroupView group) {
    return Comparators.min(SURPLUS_TIME, group.options().unneededTime());
  }

  /**
   * Until when this unneeded node is worth keeping. Each node that is kept makes the next less
   * useful.
   */
  public Instant worthKeepingUntil(Bin bin, Instant unneededSince) {
    GroupView group = bin.group();
    // A small pod that cannot be evicted could land on a node that is kept, and block its removal.
    if (sample.isEmpty()
        || group.template().isEmpty()
        || group.options().unneededTime().isZero()
        || pinningRisk.isCommonIn(group)) {
      return Instant.MIN;
    }
    // The node may have a taint, or lack a device, that its group's template does not.
    Room empty = bin.roomNow().vacated();
    List<PodShape> served = new ArrayList<>();
    double places = 0;
    for (Pod pod : sample) {
      PodShape shape = pod.shape();
      if (empty.accepts(shape)
          && roomFor(shape) < AMPLE_ROOM
          && SpotRules.isWelcome(group, pod)
          && market.suits(group, shape)) {
        served.add(shape);
        places += Math.pow(NEXT_PLACE, roomFor(shape));
      }
    }
    if (served.isEmpty()) {
      return Instant.MIN;
    }
    double spared = places * CostModel.bootHours(group) * waitingAnHour.get();
    // That much would have been spared over the time of the sample, which grows until a pod comes.
    Instant sampledFrom = sample.get(0).createdAt();
    double price = market.cost(group, group.template().get());
    boolean whateverThePrice = paid.contains(bin) || isHardToGet(group);
    // A few pods are thin evidence, so a forecast may at most double the bill.
    if (!whateverThePrice && !isWithinBudget(price)) {
      return Instant.MIN;
    }
    Instant until =
        Comparators.min(
            whateverThePrice
                ? sampledFrom.plus(RecentDemand.HORIZON)
                : CostModel.repaidAt(sampledFrom, spared, price),
            unneededSince.plus(group.options().unneededTime().multipliedBy(LONGEST_STAY)));
    if (until.isAfter(now)) {
      budget -= whateverThePrice ? 0 : price;
      ImmutableSet.copyOf(served)
          .forEach(shape -> room.merge(shape, empty.capacityFor(shape, AMPLE_ROOM), Integer::sum));
    }
    return until;
  }

  /** A node that is given back in a stockout cannot be had again. */
  private static boolean isHardToGet(GroupView group) {
    return group.growthBlocked().filter(why -> why.code() == Reason.Code.BACKED_OFF).isPresent();
  }

  private boolean isWithinBudget(double price) {
    for (List<Bin> nodes = fleet.existing();
        hasBudget && budget < price && nodesCounted < nodes.size();
        nodesCounted++) {
      Bin bin = nodes.get(nodesCounted);
      budget +=
          bin.isManaged() && !bin.isIdle()
              ? market.cost(bin.group(), bin.view().node().shape())
              : 0;
    }
    return !hasBudget || budget >= price;
  }

  private int roomFor(PodShape shape) {
    return room.computeIfAbsent(shape, this::roomOnBusyNodes);
  }

  private int roomOnBusyNodes(PodShape shape) {
    int found = 0;
    for (Iterator<Room> rooms = busyRooms.get().iterator();
        rooms.hasNext() && found < AMPLE_ROOM; ) {
      found += rooms.next().capacityFor(shape, AMPLE_ROOM);
    }
    return found;
  }

  private List<Room> findBusyRooms() {
    long leastCpu =
        sample.stream().mapToLong(pod -> pod.shape().requests().cpuMillis()).min().orElse(0);
    long leastMemory =
        sample.stream().mapToLong(pod -> pod.shape().requests().memoryBytes()).min().orElse(0);
    List<Room> rooms = new ArrayList<>();
    for (Bin bin : fleet.existing()) {
      if (bin.room().cpuMillis() >= leastCpu
          && bin.room().memoryBytes() >= leastMemory
          && bin.isOpen()
          && !bin.isClosed()
          && !bin.isIdle()) {
        rooms.add(bin.room());
      }
    }
    return rooms;
  }
}
