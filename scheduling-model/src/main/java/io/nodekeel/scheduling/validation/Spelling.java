package io.nodekeel.scheduling.validation;

import java.util.Collection;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds the name that was probably meant. */
final class Spelling {
  private static final int MAX_EDITS = 2;

  private Spelling() {}

  /** A hint to append to a message, or the empty string if no name is close. */
  static String suggest(String given, Collection<String> names) {
    return names.stream()
        .filter(name -> Math.abs(name.length() - given.length()) <= MAX_EDITS)
        .filter(name -> edits(given, name) <= Math.min(MAX_EDITS, name.length() / 3))
        .min(
            Comparator.<String>comparingInt(name -> edits(given, name)).thenComparing(name -> name))
        .map(name -> "; did you mean " + name + "?")
        .orElse("");
  }

  /** The Levenshtein distance, ignoring case. */
  private static int edits(String from, String to) {
    int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int[] row = new int[to.length() + 1];
      row[0] = i + 1;
      for (int j = 0; j < to.length(); j++) {
        int replace = previous[j] + (from.regionMatches(true, i, to, j, 1) ? 0 : 1);
        row[j + 1] = Math.min(replace, Math.min(row[j], previous[j + 1]) + 1);
      }
      previous = row;
    }
    return previous[to.length()];
  }
}
