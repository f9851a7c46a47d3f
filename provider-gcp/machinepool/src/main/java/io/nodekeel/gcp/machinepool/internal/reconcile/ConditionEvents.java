package io.nodekeel.gcp.machinepool.internal.reconcile;

import io.fabric8.kubernetes.api.model.Condition;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.internal.cluster.EventRecorder;

/** Chooses the event, if any, for a condition that has changed. */
final class ConditionEvents {
  private ConditionEvents() {}

  static void record(EventRecorder events, GcpMachinePool pool, Condition changed) {
    boolean holds = changed.getStatus().equals("True");
    String reason = changed.getReason();
    switch (changed.getType()) {
      case Conditions.READY -> {
        if (holds) {
          events.normal(pool, "Ready", "the group is current and its VMs run");
        }
      }
      case Conditions.PAUSED -> {
        if (holds) {
          events.normal(pool, reason, "the pool is left alone until the pause ends");
        }
      }
      case Conditions.TEMPLATE, Conditions.GROUP, Conditions.INSTANCES -> {
        if (reason.startsWith("WaitingFor")) {
          events.normal(pool, reason, changed.getMessage());
        } else if (!holds && !reason.equals("NotRunning")) {
          events.warning(pool, reason, changed.getMessage());
        }
      }
      default -> {
        if (!changed.getMessage().isEmpty()) {
          events.normal(pool, reason, changed.getMessage());
        }
      }
    }
  }
}
