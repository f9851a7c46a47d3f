package io.nodekeel.engine.internal.policy.cost;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The economic judgements of one pass, and the prices and recent demand that they rest on. */
public final class CostModel {
  /** For a group none of whose nodes was seen to start. */
  private static final Duration USUAL_BOOT_TIME = Duration.ofMinutes(4);

  private final Instant now;
  private final CostOptions options;
  private final Market market;
  private final RecentDemand earlier;
  private final RecentDemand recent;
  private final PinningRisk pinningRisk;
  private final SpotRules spot;
  private final PaidNodes paid;

  public CostModel(ClusterSnapshot snapshot, Instant now, CostMemory last, CostOptions options) {
    this.now = now;
    earlier = last.demand;
    paid = last.paid.updated(snapshot.groups().values());
    this.options = options;
    spot = new SpotRules(snapshot, options.movesToSpot());
    market = new Market(snapshot, last.fairCosts);
    recent = earlier.updated(snapshot, now);
    pinningRisk = new PinningRisk(now, market, recent.sample());
  }

  public CostMemory memory() {
    return new CostMemory(recent, market.fairCosts(), paid);
  }

  public Market market() {
    return market;
  }

  public RecentDemand recent() {
    return recent;
  }

  public PinningRisk pinningRisk() {
    return pinningRisk;
  }

  public SpotRules spot() {
    return spot;
  }

  public CostOptions options() {
    return options;
  }

  /** Whether the managed node is reserved, so that removing it saves nothing. */
  public boolean isPaidFor(Bin bin) {
    return bin.exists() && paid.contains(bin);
  }

  /** What removing a managed node saves in an hour; always above 0. */
  public double costOf(Bin bin) {
    double cost = market.cost(bin.group(), bin.room().shape());
    return isPaidFor(bin) ? cost * Market.LEAST_COST_PER_WEIGHT : cost;
  }

  /** What evicting these pods is worth. */
  public double evictionCost(List<Pod> pods) {
    double cost = 0;
    for (Pod pod : pods) {
      cost += options.valuation().ofEviction(market.fairCost(pod.shape()));
    }
    return cost;
  }

  /**
   * From when a saving that has been there since {@code since} has lasted long enough to repay the
   * cost. It is expected to last as long again.
   */
  public static Instant repaidAt(Instant since, double cost, double savingPerHour) {
    return since.plusSeconds((long) Math.min(cost / savingPerHour * 3600, Integer.MAX_VALUE));
  }

  /** How long the group's nodes take to arrive, in hours. */
  public static double bootHours(GroupView group) {
    return DeliveryRecord.of(group).bootTime().orElse(USUAL_BOOT_TIME).toSeconds() / 3600.0;
  }

  /** Judges which of the fleet's unneeded nodes are worth keeping for longer. */
  public HeadroomRetention headroomRetention(Fleet fleet) {
    return new HeadroomRetention(
        fleet,
        now,
        market,
        pinningRisk,
        paid,
        options.valuation(),
        options.keepsHeadroom() ? recent.sample() : List.of());
  }

  /**
   * Judges whether a roomier node is worth buying. It goes by earlier pods, not by those that the
   * node is for.
   */
  public Upsizing upsizing(GrowthLimits limits) {
    return new Upsizing(market, limits, options.keepsHeadroom() ? earlier.sample() : List.of());
  }
}
