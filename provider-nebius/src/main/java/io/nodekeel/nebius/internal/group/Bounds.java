package io.nodekeel.nebius.internal.group;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The least and the most nodes of a group. */
record Bounds(int min, int max) {
  private static final Pattern LABEL_VALUE = Pattern.compile("v1-(\\d{1,4})-(\\d{1,4})");

  /** Empty if the text is damaged, or of a later format. */
  static Optional<Bounds> fromLabel(String value) {
    Matcher parts = LABEL_VALUE.matcher(value);
    return parts.matches()
        ? Optional.of(
            new Bounds(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))))
        : Optional.empty();
  }

  String toLabel() {
    return "v1-" + min + "-" + max;
  }

  @Override
  public String toString() {
    return min + ".." + max;
  }
}
