package io.nodekeel.simulator.internal.faults.check;

import java.time.Instant;

/**
 * One task that a process has handed to its executor.
 *
 * @param begunAt the true time of the pass that began it
 * @param hostTime that time by the process's clock
 */
public record ReplicaTask(ReplicaKnowledge by, Instant begunAt, Instant hostTime) {}
