package io.nodekeel.simulator;

import io.nodekeel.api.policy.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job that got no nodes. Immutable, and equal to another with the same job and reason. */
public final class UnplacedJob {
  private final String job;
  private final Reason reason;

  UnplacedJob(String job, Reason reason) {
    this.job = job;
    this.reason = reason;
  }

  /** The job's name in the workload. */
  public String job() {
    return job;
  }

  /** What the policy last said of it. */
  public Reason reason() {
    return reason;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof UnplacedJob that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  @Override
  public String toString() {
    return "UnplacedJob" + parts();
  }

  private List<Object> parts() {
    return List.of(job, reason);
  }
}
