package io.nodekeel.engine.internal.refusal;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/**
 * Detects a change in the scheduler's message about pods that have been given up. Only its set of
 * words is compared, since its numbers and their order change with every node.
 */
final class SchedulerMessage {
  /**
   * Removing the trial nodes also changes the message, and the scheduler may be slow to update it.
   */
  private static final Duration FOLLOWS_NODES_WITHIN = Duration.ofMinutes(10);

  private static final Splitter WORDS = Splitter.onPattern("\\P{L}+").omitEmptyStrings();

  /** The words in every message so far; {@link #known} has those in any of them. */
  private Set<String> constant = Set.of();

  private final Set<String> known = new HashSet<>();
  private Instant settlesAt = Instant.MAX;

  /**
   * Returns whether the message now names another cause, as when a quota that we cannot see is
   * raised and the scheduler now misses a node.
   *
   * @param hasRoom whether some node still seems to fit the pod
   */
  boolean hasChanged(String message, boolean hasRoom, Instant now) {
    Set<String> words = Set.copyOf(WORDS.splitToList(message));
    if (hasRoom || settlesAt.equals(Instant.MAX)) {
      settlesAt = now.plus(FOLLOWS_NODES_WITHIN);
    }
    if (now.isAfter(settlesAt)) {
      return !words.containsAll(constant) && !known.containsAll(words);
    }
    constant = known.isEmpty() ? words : Sets.intersection(constant, words).immutableCopy();
    known.addAll(words);
    return false;
  }
}
