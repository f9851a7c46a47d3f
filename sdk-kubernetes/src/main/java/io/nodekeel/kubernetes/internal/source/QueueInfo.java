package io.nodekeel.kubernetes.internal.source;

import io.nodekeel.api.cluster.Queue;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import java.util.Optional;

/** A scheduler's queue object. */
public interface QueueInfo extends ObjectInfo {
  /** The queue as the planner sees it. Its name must be unique across all sources. */
  Queue toQueue();

  /** Stands for its parent if that is not found, where the scheduler needs no such object. */
  default Optional<Queue> impliedParent() {
    return Optional.empty();
  }

  /** The warning to give if this queue turns out to be its own ancestor. */
  ObjectWarning cycleWarning();
}
