package io.nodekeel.kubernetes.internal.view;

import java.util.HashSet;
import java.util.Set;

/** The items that have to be computed again. Not thread-safe. */
final class DirtySet<T> {
  Set<T> items = new HashSet<>();

  /**
   * Starts a new set and does not clear the old one, whose table is huge after the first listing.
   */
  Set<T> take() {
    Set<T> taken = items;
    items = new HashSet<>();
    return taken;
  }
}
