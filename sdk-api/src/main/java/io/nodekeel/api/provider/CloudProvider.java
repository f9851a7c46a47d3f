package io.nodekeel.api.provider;

import java.util.List;

/**
 * A cloud's node groups. Implementations are thread-safe and start no timers of their own. No
 * exception, log line or {@code toString()} of theirs may carry a secret.
 */
public interface CloudProvider extends AutoCloseable {
  /**
   * The groups that the user has opted in, and no others. May block. The engine asks about once a
   * minute and keeps the last answer when this fails, so never return a partial list.
   */
  List<NodeGroup> nodeGroups() throws CloudException;

  /**
   * Checks, without changing anything, that the account may do all that scaling needs and that no
   * other autoscaler manages the same groups. May block. Only {@code nodekeel doctor} calls it.
   */
  default List<Finding> diagnose() throws CloudException {
    return List.of();
  }

  /** Releases connections. Changes nothing in the cloud. */
  @Override
  default void close() {}
}
