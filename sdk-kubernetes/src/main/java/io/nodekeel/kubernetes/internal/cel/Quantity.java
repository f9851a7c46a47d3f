package io.nodekeel.kubernetes.internal.cel;

import io.nodekeel.api.internal.Quantities;
import java.math.BigDecimal;
import java.util.Optional;

/** CEL's quantity. It is compared by amount, so {@code 1Ki} equals {@code 1024}. */
record Quantity(BigDecimal amount) implements Comparable<Quantity> {

  Quantity {
    amount = Quantities.canonical(amount);
  }

  static Optional<Quantity> parse(String text) {
    boolean negative = text.startsWith("-");
    return Quantities.parse(negative ? text.substring(1) : text)
        .map(amount -> new Quantity(negative ? amount.negate() : amount));
  }

  boolean isInteger() {
    return amount.scale() == 0 && amount.toBigInteger().bitLength() < Long.SIZE;
  }

  @Override
  public int compareTo(Quantity other) {
    return amount.compareTo(other.amount);
  }
}
