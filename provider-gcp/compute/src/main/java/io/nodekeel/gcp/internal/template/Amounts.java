package io.nodekeel.gcp.internal.template;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Kubernetes quantities. */
final class Amounts {
  private static final Pattern QUANTITY =
      Pattern.compile(
          "(\\d{1,19}(?:\\.\\d{0,9})?|\\.\\d{1,9})(?:([KMGTPE])i|([kMGTPE])|(m)|[eE]([-+]?\\d{1,2}))?");

  /** 100%, in thousandths of a percent. */
  private static final long ALL = 100_000;

  private Amounts() {}

  static long units(String text) {
    return scaled(text, 0);
  }

  static long thousandths(String text) {
    return scaled(text, 3);
  }

  /** A quantity, or a percentage of {@code whole}. */
  static long partOf(long whole, String text) {
    if (!text.endsWith("%")) {
      return units(text);
    }
    long share = thousandths(text.substring(0, text.length() - 1));
    checkArgument(share <= ALL, "a percentage is above 100");
    return (long) (whole * (share / (double) ALL));
  }

  private static long scaled(String text, int digits) {
    Matcher parts = QUANTITY.matcher(text);
    checkArgument(parts.matches(), "an amount is not a quantity such as 500m or 2Gi");
    BigDecimal value = new BigDecimal(parts.group(1)).movePointRight(digits);
    if (parts.group(2) != null) {
      value = value.multiply(BigDecimal.valueOf(1024).pow("KMGTPE".indexOf(parts.group(2)) + 1));
    } else if (parts.group(3) != null) {
      value = value.movePointRight(3 * ("kMGTPE".indexOf(parts.group(3)) + 1));
    } else if (parts.group(4) != null) {
      value = value.movePointLeft(3);
    } else if (parts.group(5) != null) {
      value = value.movePointRight(Integer.parseInt(parts.group(5)));
    }
    checkArgument(
        value.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0, "an amount is too large");
    return value.setScale(0, RoundingMode.CEILING).longValueExact();
  }
}
