package io.nodekeel.simulator.internal.cloud;

import io.nodekeel.simulator.internal.workload.GroupSpec;
import java.time.Instant;

/**
 * A machine that is billed.
 *
 * @param registers whether it joins the cluster once it has booted
 */
public record Machine(String name, GroupSpec group, Instant requestedAt, boolean registers) {
  /** Is told when a machine starts and stops being billed. */
  public interface Observer {
    void requested(Machine machine);

    void removed(Machine machine);
  }

  public String providerId() {
    return "simulated://" + name;
  }

  public Instant readyAt() {
    return requestedAt.plus(group.boot());
  }
}
