package io.nodekeel.scheduling.internal;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Exact arithmetic on quantities. fabric8 rounds to 16 digits, and expands any exponent that it is
 * given.
 */
public final class Quantities {
  private static final Pattern PARTS =
      Pattern.compile(
          "([+-]?(?:\\d++\\.?+\\d*+|\\.\\d++))(?:([KMGTPE]i)|[eE]([+-]?\\d{1,2})|([numkMGTPE]?))");
  private static final int MAX_TEXT_LENGTH = 100;
  private static final ImmutableList<String> BINARY =
      ImmutableList.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");
  private static final ImmutableList<String> DECIMAL =
      ImmutableList.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
  private static final int NANO_DIGITS = 9;

  private Quantities() {}

  /** The amount in base units, rounded away from zero to 10^-9 as Kubernetes does. */
  public static BigDecimal amountOf(Quantity quantity) {
    return tryParse(quantity.toString())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "\""
                        + quantity
                        + "\" is not a quantity such as 500m or 2Gi, or is out of range"));
  }

  /** As {@link #amountOf}, from text; empty if that is malformed or out of range. */
  public static Optional<BigDecimal> tryParse(String text) {
    Matcher parts = PARTS.matcher(text);
    if (text.length() > MAX_TEXT_LENGTH || !parts.matches()) {
      return Optional.empty();
    }
    BigDecimal amount = new BigDecimal(parts.group(1));
    if (parts.group(2) != null) {
      amount =
          amount.multiply(
              new BigDecimal(BigInteger.ONE.shiftLeft(10 * BINARY.indexOf(parts.group(2)))));
    } else if (parts.group(3) != null) {
      amount = amount.scaleByPowerOfTen(Integer.parseInt(parts.group(3)));
    } else {
      amount = amount.scaleByPowerOfTen(3 * DECIMAL.indexOf(parts.group(4)) - NANO_DIGITS);
    }
    return Optional.of(amount.setScale(NANO_DIGITS, RoundingMode.UP));
  }

  /**
   * The sum in canonical form: a whole number with the largest suffix of the left side's family.
   */
  public static Quantity add(Quantity left, Quantity right) {
    BigDecimal sum = amountOf(left).add(amountOf(right));
    Quantity style = amountOf(left).signum() == 0 ? right : left;
    if (sum.signum() == 0) {
      return new Quantity("0");
    }
    if (style.toString().endsWith("i") && sum.stripTrailingZeros().scale() <= 0) {
      return spell(sum.toBigInteger(), 1024, BINARY);
    }
    return spell(sum.movePointRight(NANO_DIGITS).toBigInteger(), 1000, DECIMAL);
  }

  private static Quantity spell(BigInteger smallestUnits, int base, List<String> suffixes) {
    BigInteger step = BigInteger.valueOf(base);
    BigInteger number = smallestUnits;
    int suffix = 0;
    while (suffix < suffixes.size() - 1 && number.mod(step).signum() == 0) {
      number = number.divide(step);
      suffix++;
    }
    return new Quantity(number.toString(), suffixes.get(suffix));
  }
}
