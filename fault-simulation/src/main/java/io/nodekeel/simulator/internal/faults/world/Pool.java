package io.nodekeel.simulator.internal.faults.world;

/**
 * A node group as its owner has set it up.
 *
 * @param gpus of each node: 1 or 8
 * @param zone empty in a cloud that has none
 * @param atomic whether it can grow by all of a request or none
 */
public record Pool(
    String id,
    int gpus,
    String zone,
    int min,
    int max,
    int initial,
    double price,
    boolean spot,
    boolean atomic,
    boolean optedIn) {
  /** The same group under the id, and in the zone, that a cloud has given it. */
  public Pool placed(String cloudId, String cloudZone) {
    return new Pool(cloudId, gpus, cloudZone, min, max, initial, price, spot, atomic, optedIn);
  }
}
