package io.nodekeel.engine.internal.policy.cost;

/**
 * The settings that bear on what is worth buying.
 *
 * @param keepsHeadroom whether room is bought and kept for pods like those that came lately
 * @param movesToSpot whether running pods are moved to Spot nodes without their opting in
 * @param movesPerDay how often a pod and its successors may be moved for savings in a day
 * @param balancesGroups whether new nodes are spread over the zones of similar groups
 */
public record CostOptions(
    boolean keepsHeadroom,
    boolean movesToSpot,
    boolean balancesGroups,
    Valuation valuation,
    int movesPerDay) {}
