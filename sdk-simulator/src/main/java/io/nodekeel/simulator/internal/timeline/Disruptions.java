package io.nodekeel.simulator.internal.timeline;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** What the cloud did to a replay's nodes, and what that did to its pods. */
public final class Disruptions {
  /** The nodes that are outdated at each time. */
  public final StepSeries outdatedNodes = new StepSeries();

  /** The pods that have been interrupted up to each time. */
  public final StepSeries interruptedPods = new StepSeries();

  private final Set<String> outdated = new HashSet<>();

  public void outdate(Duration time, String node) {
    outdated.add(node);
    outdatedNodes.change(time, 1);
  }

  public void remove(Duration time, String node) {
    if (outdated.remove(node)) {
      outdatedNodes.change(time, -1);
    }
  }

  public void interrupt(Duration time) {
    interruptedPods.change(time, 1);
  }
}
