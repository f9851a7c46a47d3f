package io.nodekeel.scheduling.predict;

import com.google.auto.value.AutoValue;
import java.util.Optional;

/** Why a queue tree would not admit a step. No new node cures it. Immutable. */
@AutoValue
public abstract class Refusal {
  /** The kinds of cause. Later releases may add more. */
  public enum Reason {
    /** The allocation would exceed a limit. */
    OVER_LIMIT,
    /** The non-preemptible allocation would exceed a quota. */
    NON_PREEMPTIBLE_OVER_QUOTA,
    /** The queue or an ancestor is not in the tree. */
    QUEUE_DOES_NOT_EXIST,
    /** The queue has children. The scheduler skips its jobs without a word. */
    NOT_A_LEAF,
    /** The queue's ancestors form a cycle, which KAI's webhook does not prevent. */
    CYCLE
  }

  Refusal() {}

  static Refusal of(Reason reason, String queue, Optional<QueueResource> resource, String message) {
    return new AutoValue_Refusal(reason, queue, resource, message);
  }

  /** The kind of cause. */
  public abstract Reason reason();

  /** The queue at fault: the job's own, or an ancestor. */
  public abstract String queue();

  /** The resource that ran out, if a limit or quota is the cause. */
  public abstract Optional<QueueResource> resource();

  /** The cause with its figures, for people. */
  public abstract String message();
}
