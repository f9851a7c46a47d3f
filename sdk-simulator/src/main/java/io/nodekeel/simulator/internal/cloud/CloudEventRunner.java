package io.nodekeel.simulator.internal.cloud;

import java.time.Instant;

/** Carries one {@link CloudEvent} out on its group. Guarded by the cloud's lock. */
record CloudEventRunner(
    CloudEvent event, SimulatedGroup group, SimulatedCloud cloud, CloudAgenda agenda) {
  /** Puts the event's occurrences on the agenda, one at a time. */
  void schedule(Instant time, int timesLeft) {
    agenda.at(
        time,
        () -> {
          if (event.kind() == CloudEvent.Kind.IMAGE) {
            changeImage(time);
          } else if (!time.isBefore(cloud.createdAt())) {
            // An earlier one has struck the machines of an earlier process.
            announce(time);
          }
          if (timesLeft > 1) {
            schedule(time.plus(event.every()), timesLeft - 1);
          }
        });
  }

  private void changeImage(Instant time) {
    for (SimulatedInstance instance : group.instancesToChange()) {
      if (instance.outdate(time)) {
        cloud.tell(observer -> observer.outdated(instance.machine));
      }
    }
  }

  private void announce(Instant time) {
    group.instancesToChange().stream()
        .filter(instance -> instance.isUndisturbed(time))
        .limit(event.nodes())
        .toList()
        .forEach(instance -> announce(instance, time));
  }

  private void announce(SimulatedInstance instance, Instant time) {
    Instant deadline = time.plus(event.notice());
    instance.announce(
        deadline,
        event.kind() == CloudEvent.Kind.PREEMPTION ? "Spot preemption" : "host maintenance");
    if (!event.notice().isZero()) {
      cloud.tell(observer -> observer.noticed(instance.machine));
    }
    agenda.at(
        deadline,
        () ->
            group
                .instanceToChange(instance.machine.providerId())
                .ifPresent(still -> stop(still, deadline)));
  }

  private void stop(SimulatedInstance instance, Instant time) {
    if (event.kind() == CloudEvent.Kind.PREEMPTION) {
      instance.preempt();
      cloud.tell(observer -> observer.preempted(instance.machine));
    } else {
      instance.restart(time);
      cloud.tell(observer -> observer.restarted(instance.machine));
    }
  }
}
