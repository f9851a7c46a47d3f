package io.nodekeel.simulator.internal.cloud;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One member of a {@link SimulatedGroup}, and how it is listed. Guarded by the cloud's lock. */
final class SimulatedInstance {
  final Machine machine;

  /** Why its creation fails, if it does. Such an instance is never billed. */
  private final @Nullable CloudError failure;

  /** When it has booted, or shows its failure. */
  private Instant settlesAt;

  private boolean restarted;
  private boolean outdated;
  private boolean preempted;
  private @Nullable Instant deadline;
  private String noticeCause = "";

  SimulatedInstance(Machine machine, Instant settlesAt, @Nullable CloudError failure) {
    this.machine = machine;
    this.settlesAt = settlesAt;
    this.failure = failure;
  }

  boolean hasMachine() {
    return failure == null;
  }

  Instant settlesAt() {
    return settlesAt;
  }

  /** Whether it runs at that time, and nothing has been announced for it. */
  boolean isUndisturbed(Instant time) {
    return hasMachine() && !preempted && deadline == null && !settlesAt.isAfter(time);
  }

  /** Says whether the new image is news to it. */
  boolean outdate(Instant changedAt) {
    boolean news =
        hasMachine() && !outdated && !preempted && !machine.requestedAt().isAfter(changedAt);
    outdated |= news;
    return news;
  }

  void announce(Instant time, String cause) {
    deadline = time;
    noticeCause = cause;
  }

  void preempt() {
    deadline = null;
    preempted = true;
  }

  void restart(Instant time) {
    deadline = null;
    restarted = true;
    settlesAt = time.plus(machine.group().boot());
  }

  Instance describe(Instant now) {
    boolean settled = !settlesAt.isAfter(now);
    if (failure != null) {
      Instance creating = Instance.of(machine.providerId(), Instance.State.CREATING);
      return settled ? creating.withError(failure) : creating;
    } else if (preempted) {
      return Instance.of(machine.providerId(), Instance.State.STOPPED).asPreempted();
    }
    Instance.State booting = restarted ? Instance.State.REPAIRING : Instance.State.CREATING;
    Instance listed = Instance.of(machine.providerId(), settled ? Instance.State.RUNNING : booting);
    listed = outdated ? listed.withDrift("its group has a newer image") : listed;
    return deadline == null ? listed : listed.withNotice(deadline, noticeCause);
  }
}
