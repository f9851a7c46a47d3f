package io.nodekeel.api.config;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 200;

  private Spelling() {}

  /** The candidate with the fewest edits from {@code typed}, ignoring case; the first of equals. */
  public static Optional<String> nearest(String typed, Collection<String> candidates) {
    String wanted = Ascii.toLowerCase(Ascii.truncate(typed, LONGEST_COMPARED, ""));
    return candidates.stream()
        .min(Comparator.comparingInt(name -> edits(wanted, Ascii.toLowerCase(name))));
  }

  /** The candidate that {@code typed} is so close to that it is probably a slip for it. */
  public static Optional<String> nearMiss(String typed, Collection<String> candidates) {
    return nearest(typed, candidates)
        .filter(
            name ->
                typed.length() <= LONGEST_COMPARED
                    && edits(Ascii.toLowerCase(typed), Ascii.toLowerCase(name))
                        <= Math.min(2, name.length() / 4));
  }

  /** A clause such as {@code "; did you mean 'x'?"}, or nothing if there is no candidate. */
  public static String suggestion(String typed, Collection<String> candidates) {
    return nearest(typed, candidates).map(name -> "; did you mean '" + name + "'?").orElse("");
  }

  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int substitution = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(substitution, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
