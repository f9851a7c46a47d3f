package io.nodekeel.api.internal;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Kubernetes quantities that are not negative, such as {@code 500m} or {@code 2Gi}. */
public final class Quantities {
  /** The digits and the exponent are bounded, so that no text makes the arithmetic slow. */
  private static final Pattern QUANTITY =
      Pattern.compile(
          "\\+?(?<number>\\d{1,50}(?:\\.\\d{0,50})?|\\.\\d{1,50})"
              + "(?:[eE](?<exponent>[-+]?\\d{1,3})|(?<binary>[KMGTPE])i|(?<decimal>[numkMGTPE]))?");

  /** Each suffix is a thousand times the one before; the blank stands for no suffix. */
  private static final String DECIMAL_SUFFIXES = "num kMGTPE";

  private static final String BINARY_SUFFIXES = " KMGTPE";

  private Quantities() {}

  /** The exact amount in base units, or empty if the text is not such a quantity. */
  public static Optional<BigDecimal> parse(String text) {
    Matcher parts = QUANTITY.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int exponent = Integer.parseInt(requireNonNullElse(parts.group("exponent"), "0"));
    int powerOf1000 =
        DECIMAL_SUFFIXES.indexOf(requireNonNullElse(parts.group("decimal"), " "))
            - DECIMAL_SUFFIXES.indexOf(' ');
    int powerOf1024 = BINARY_SUFFIXES.indexOf(requireNonNullElse(parts.group("binary"), " "));
    return Optional.of(
        new BigDecimal(parts.group("number"))
            .scaleByPowerOfTen(exponent + 3 * powerOf1000)
            .multiply(BigDecimal.valueOf(1024).pow(powerOf1024)));
  }

  /** The one form of an amount, so that equal amounts are equal objects. */
  public static BigDecimal canonical(BigDecimal amount) {
    BigDecimal stripped = amount.stripTrailingZeros();
    return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
  }
}
