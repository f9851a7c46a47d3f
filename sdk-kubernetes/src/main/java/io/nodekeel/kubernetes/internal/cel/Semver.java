package io.nodekeel.kubernetes.internal.cel;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** CEL's semantic version, ordered as semver.org says. Build metadata plays no part. */
record Semver(long major, long minor, long patch, List<String> preRelease)
    implements Comparable<Semver> {

  private static final String NUMBER = "(0|[1-9]\\d{0,17})";
  private static final Pattern STRICT =
      Pattern.compile(
          NUMBER
              + "\\."
              + NUMBER
              + "\\."
              + NUMBER
              + "(?:-([\\p{Alnum}.-]+))?(?:\\+[\\p{Alnum}.-]+)?");
  private static final Pattern LOOSE =
      Pattern.compile("v?0*(\\d+)(?:\\.0*(\\d+)(?:\\.0*(\\d+)([-+].*)?)?)?");
  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  /** Numbers come before words, and are compared as numbers. */
  private static final Comparator<String> IDENTIFIERS =
      Comparator.<String>comparingInt(
              part -> DIGITS.matchesAllOf(part) ? part.length() : Integer.MAX_VALUE)
          .thenComparing(Comparator.naturalOrder());

  private static final Comparator<Semver> ORDER =
      Comparator.comparingLong(Semver::major)
          .thenComparingLong(Semver::minor)
          .thenComparingLong(Semver::patch)
          .thenComparing(version -> version.preRelease.isEmpty())
          .thenComparing(Semver::preRelease, Comparators.lexicographical(IDENTIFIERS));

  /** {@code normalize} allows a leading {@code v}, leading zeros and missing parts. */
  static Optional<Semver> parse(String text, boolean normalize) {
    Matcher loose = LOOSE.matcher(text);
    Matcher parts =
        STRICT.matcher(
            normalize && loose.matches()
                ? "%s.%s.%s%s"
                    .formatted(
                        loose.group(1),
                        requireNonNullElse(loose.group(2), "0"),
                        requireNonNullElse(loose.group(3), "0"),
                        nullToEmpty(loose.group(4)))
                : text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    List<String> preRelease =
        parts.group(4) == null ? List.of() : Splitter.on('.').splitToList(parts.group(4));
    return preRelease.contains("")
        ? Optional.empty()
        : Optional.of(
            new Semver(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                preRelease));
  }

  @Override
  public int compareTo(Semver other) {
    return ORDER.compare(this, other);
  }
}
