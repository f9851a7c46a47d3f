package io.nodekeel.api.config;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what a mistyped name was meant to be. Thread-safe. Later releases may judge nearness
 * differently.
 */
public final class Spelling {
  private static final int LONGEST_COMPARED = 200;
  private static final CharMatcher SEPARATOR = CharMatcher.anyOf("._-/");
  private static final Pattern WORD = Pattern.compile("[^._/-]++");
  private static final Pattern SHORT_WORD = Pattern.compile("[a-z]{1,4}|[A-Z]{1,4}");
  private static final Pattern PLAIN_WORD = Pattern.compile("[a-z]{1,12}");
  private static final Pattern VALUE_MARK = Pattern.compile("[^\\w./-]");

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

  /**
   * What a message may show of a name that is not among the known ones, and so could be a misplaced
   * secret. A slip for a known name is shown whole. Any other is cut off with {@code ...} at its
   * first word that is neither very short nor like a word of theirs, and at a character such as
   * {@code :} or {@code =}, which a value may follow.
   */
  public static String quotable(String typed, Collection<String> known) {
    String name = VALUE_MARK.split(typed, 2)[0];
    if (nearMiss(name, known).isPresent()) {
      return cutOff(typed, word -> true);
    }
    Set<String> words = new HashSet<>();
    for (String each : known) {
      Splitter.on(SEPARATOR).split(each).forEach(words::add);
      // As in maxGpus for max-gpus.
      Splitter.on('.').split(each).forEach(part -> words.add(SEPARATOR.removeFrom(part)));
    }
    return cutOff(
        typed,
        word ->
            SHORT_WORD.matcher(word).matches()
                || words.stream().anyMatch(each -> nearMiss(word, Set.of(each)).isPresent()));
  }

  /** Likewise where no name is known: only words of a few small letters are shown. */
  static String quotable(String typed) {
    return cutOff(typed, word -> PLAIN_WORD.matcher(word).matches());
  }

  private static String cutOff(String typed, Predicate<String> isShown) {
    String name = VALUE_MARK.split(typed, 2)[0];
    int end = 0;
    for (Matcher words = WORD.matcher(name); words.find(); end = words.end()) {
      if (words.end() > LONGEST_COMPARED || !isShown.test(words.group())) {
        return name.substring(0, end) + "...";
      }
    }
    return name.equals(typed) ? typed : name + "...";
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
