package io.nodekeel.engine.internal.policy.cost;

import java.util.List;

/** What a {@link CostModel} hands to that of the next pass. Immutable but for caches. */
public final class CostMemory {
  final RecentDemand demand;
  final FairCosts fairCosts;
  final PaidNodes paid;

  CostMemory(RecentDemand demand, FairCosts fairCosts, PaidNodes paid) {
    this.demand = demand;
    this.fairCosts = fairCosts;
    this.paid = paid;
  }

  public static CostMemory empty() {
    return new CostMemory(RecentDemand.NONE, new FairCosts(List.of()), PaidNodes.NONE);
  }
}
