package io.nodekeel.simulator.internal.workload;

import java.time.Duration;

/**
 * A node that a cluster really had, with times from the start of the workload.
 *
 * @param from when it is taken to have been ordered
 * @param pricePerHour 0 if it is not known
 */
public record RecordedNode(GroupSpec group, Duration from, Duration until, double pricePerHour) {
  public double hours() {
    return until.minus(from).toMillis() / 3_600_000.0;
  }

  public double cost() {
    return hours() * pricePerHour;
  }
}
