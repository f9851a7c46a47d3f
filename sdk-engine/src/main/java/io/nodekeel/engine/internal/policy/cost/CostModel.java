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
  private final boolean keepsHeadroom;
  private final Market market;
  private final RecentDemand earlier;
  private final RecentDemand recent;
  private final PinningRisk pinningRisk;

  /**
   * @param earlier the recent demand as of the last pass
   */
  public CostModel(
      ClusterSnapshot snapshot, Instant now, RecentDemand earlier, boolean keepsHeadroom) {
    this.now = now;
    this.earlier = earlier;
    this.keepsHeadroom = keepsHeadroom;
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

  /** The cost per hour of a managed node. */
  public double costOf(Bin bin) {
    return market.cost(bin.group(), bin.room().shape());
  }

  /** Judges which of the fleet's unneeded nodes are worth keeping for longer. */
  public HeadroomRetention headroomRetention(Fleet fleet) {
    return new HeadroomRetention(
        fleet, now, market, pinningRisk, keepsHeadroom ? recent.sample() : List.of());
  }

  /**
   * Judges whether a roomier node is worth buying. It goes by earlier pods, not by those that the
   * node is for.
   */
  public Upsizing upsizing(GrowthLimits limits) {
    return new Upsizing(market, limits, keepsHeadroom ? earlier.sample() : List.of());
  }
}
