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

  /** Releases connections. Changes nothing in the cloud. */
  @Override
  default void close() {}
}
