package io.nodekeel.engine.internal.policy;

import com.google.common.collect.ImmutableSetMultimap;

/**
 * A snapshot that knows where the scheduler has refused a pod although the node was new and empty.
 */
public interface RefusedGroups {
  /** By pod id, the groups of those nodes. */
  ImmutableSetMultimap<String, String> refusedGroups();
}
