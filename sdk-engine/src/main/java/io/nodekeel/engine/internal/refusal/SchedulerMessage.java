package io.nodekeel.engine.internal.refusal;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/**
 * The scheduler's complaint about pods that have been given up, and whether it has become another.
 * Only its words count, since its numbers and their order change with every node.
 */
final class SchedulerMessage {
  /** The loss of the nodes changes the complaint too, and a scheduler may be slow to look again. */
  private static final Duration FOLLOWS_NODES_WITHIN = Duration.ofMinutes(10);

  private static final Splitter WORDS = Splitter.onPattern("\\P{L}+").omitEmptyStrings();

  /** Those that it has had every time, and those that it has had at all. */
  private Set<String> constant = Set.of();

  private final Set<String> known = new HashSet<>();
  private Instant settlesAt = Instant.MAX;

  /**
   * Says whether the old complaint has given way to a new one, as when a quota that we cannot see
   * is raised and the scheduler now misses a node.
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
