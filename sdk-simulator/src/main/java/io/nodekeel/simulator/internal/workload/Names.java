package io.nodekeel.simulator.internal.workload;

import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The names in one file, to find misspellings in another. A name may be missing from the other
 * file, so a misspelt one would otherwise go unnoticed.
 */
final class Names {
  private static final CharMatcher STRAY = CharMatcher.anyOf(" .");

  private final Set<String> exact = new HashSet<>();
  private final Map<String, String> byFolded = new HashMap<>();

  Names(Iterable<String> names) {
    for (String name : names) {
      if (exact.add(name)) {
        byFolded.putIfAbsent(fold(name), name);
      }
    }
  }

  /**
   * The known name that differs from this one only in case, character width or a stray full stop.
   * Empty if this name is itself known.
   */
  Optional<String> otherSpellingOf(String name) {
    return exact.contains(name) ? Optional.empty() : Optional.ofNullable(byFolded.get(fold(name)));
  }

  private static String fold(String name) {
    return STRAY.trimFrom(
        Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT));
  }
}
