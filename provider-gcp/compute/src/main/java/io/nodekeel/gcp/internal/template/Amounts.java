package io.nodekeel.gcp.internal.template;

import static com.google.common.base.Preconditions.checkArgument;

import io.nodekeel.api.internal.Quantities;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** The quantities and percentages of a kubelet's settings, rounded up to whole numbers. */
final class Amounts {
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
    BigDecimal value =
        Quantities.parse(text)
            .orElseThrow(
                () ->
                    new IllegalArgumentException("an amount is not a quantity such as 500m or 2Gi"))
            .scaleByPowerOfTen(digits);
    checkArgument(
        value.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0, "an amount is too large");
    return value.setScale(0, RoundingMode.CEILING).longValueExact();
  }
}
