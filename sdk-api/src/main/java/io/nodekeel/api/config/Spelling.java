package io.nodekeel.api.config;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/**
 * Finds what a mistyped name was meant to be. Thread-safe. Later releases may judge nearness
 * differently.
 */
public final class Spelling {
  private static final int LONGEST_COMPARED = 200;

  private Spelling() {}

  /** The candidate with the fewest edits from {@code typed}, ignoring case; the first of equals. */
  public static Optional<String> nearest(String typed, Collection<String> candidates) {
    String wanted = comparable(typed);
    return candidates.stream()
        .map(name -> Map.entry(name, edits(wanted, comparable(name))))
        .min(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  /** The candidate that {@code typed} is so close to that it is probably a slip for it. */
  public static Optional<String> nearMiss(String typed, Collection<String> candidates) {
    return nearest(typed, candidates)
        .filter(
            name ->
                typed.length() <= LONGEST_COMPARED
                    && name.length() <= LONGEST_COMPARED
                    && edits(comparable(typed), comparable(name))
                        <= Math.min(2, name.length() / 4));
  }

  /** A clause such as {@code "; did you mean 'x'?"}, or nothing if there is no candidate. */
  public static String suggestion(String typed, Collection<String> candidates) {
    return nearest(typed, candidates).map(name -> "; did you mean '" + name + "'?").orElse("");
  }

  private static String comparable(String name) {
    return Ascii.toLowerCase(Ascii.truncate(name, LONGEST_COMPARED, ""));
  }

  /** Insertions, deletions, substitutions and swaps of neighbours each count as one. */
  private static int edits(String from, String to) {
    int[][] cost = new int[from.length() + 1][to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      for (int j = 0; j <= to.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int substitution = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        boolean swapped =
            i > 1
                && j > 1
                && from.charAt(i - 1) == to.charAt(j - 2)
                && from.charAt(i - 2) == to.charAt(j - 1);
        cost[i][j] =
            Ints.min(
                substitution,
                cost[i - 1][j] + 1,
                cost[i][j - 1] + 1,
                swapped ? cost[i - 2][j - 2] + 1 : substitution);
      }
    }
    return cost[from.length()][to.length()];
  }
}
