package io.nodekeel.engine.internal.policy.cost;

import java.util.OptionalDouble;

/**
 * What the user says that waiting and evictions are worth, in the currency of the nodes' prices.
 *
 * @param waitingMinute the worth of one minute of one pod's waiting; empty to go by the preference
 * @param eviction the worth of one eviction; empty to go by the preference
 */
public record Valuation(
    Preference preference, OptionalDouble waitingMinute, OptionalDouble eviction) {

  /** Both values as multiples of what the pod costs to run, so that they suit any prices. */
  public enum Preference {
    COST(5, 0.5),
    BALANCED(30, 1.5),
    LATENCY(150, 4);

    /** An hour of any pod's waiting is worth so many hours of running a typical one. */
    private final double waiting;

    /** An eviction is worth so many hours of running its pod. */
    private final double eviction;

    Preference(double waiting, double eviction) {
      this.waiting = waiting;
      this.eviction = eviction;
    }
  }

  /** {@code runningCost} is a typical pod's share of the best node's price for an hour. */
  double ofWaitingAnHour(double runningCost) {
    return waitingMinute.isPresent()
        ? 60 * waitingMinute.getAsDouble()
        : preference.waiting * runningCost;
  }

  /**
   * Whether the user has asked for short waits, even at the price of more idle nodes than busy
   * ones.
   */
  boolean favoursLatency() {
    return waitingMinute.isPresent() || preference == Preference.LATENCY;
  }

  double ofEviction(double runningCost) {
    return eviction.orElse(preference.eviction * runningCost);
  }
}
