package io.nodekeel.simulator.internal.cloud;

import io.nodekeel.simulator.internal.workload.GroupSpec;
import java.time.Instant;

/**
 * A machine that is billed.
 *
 * @param registers whether it joins the cluster once it has booted
 */
public record Machine(String name, GroupSpec group, Instant requestedAt, boolean registers) {
  /**
   * Is told what becomes of machines. Each is billed from its request until it is preempted or
   * removed.
   */
  public interface Observer {
    void requested(Machine machine);

    void removed(Machine machine);

    default void outdated(Machine machine) {}

    /** The cloud has announced that it will stop the machine. */
    default void noticed(Machine machine) {}

    /** It has stopped for good, and stays in its group until it is removed. */
    default void preempted(Machine machine) {}

    /** It has stopped, and takes its group's boot time to run again. */
    default void restarted(Machine machine) {}
  }

  public String providerId() {
    return "simulated://" + name;
  }

  public Instant readyAt() {
    return requestedAt.plus(group.boot());
  }
}
