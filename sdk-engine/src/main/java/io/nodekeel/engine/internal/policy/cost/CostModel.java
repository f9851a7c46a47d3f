package io.nodekeel.engine.internal.policy.cost;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import java.time.Instant;
import java.util.List;

/** The economic judgements of one pass, and the prices and recent demand that they rest on. */
public final class CostModel {
  private final Instant now;
  private final CostOptions options;
  private final Market market;
  private final RecentDemand earlier;
  private final RecentDemand recent;
  private final PinningRisk pinningRisk;
  private final SpotRules spot;
  private final PaidNodes paid = new PaidNodes();

  /**
   * @param earlier the recent demand as of the last pass
   */
  public CostModel(
      ClusterSnapshot snapshot, Instant now, RecentDemand earlier, CostOptions options) {
    this.now = now;
    this.earlier = earlier;
    this.options = options;
    spot = new SpotRules(snapshot, options.movesToSpot());
    market = new Market(snapshot);
    recent = earlier.updated(snapshot, now);
    pinningRisk = new PinningRisk(snapshot, now, market, recent.sample());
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

  /** Judges which of the fleet's unneeded nodes are worth keeping for longer. */
  public HeadroomRetention headroomRetention(Fleet fleet) {
    return new HeadroomRetention(
        fleet,
        now,
        market,
        pinningRisk,
        paid,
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
