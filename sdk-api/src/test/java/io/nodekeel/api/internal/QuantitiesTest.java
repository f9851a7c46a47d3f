package io.nodekeel.api.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "+7., 7",
    ".5, 0.5",
    "3n, 3e-9",
    "3u, 3e-6",
    "500m, 0.5",
    "2k, 2000",
    "1E, 1e18",
    "1E3, 1000",
    "25e-1, 2.5",
    "1.5Ki, 1536",
    "7Ei, 8070450532247928832",
    "9007199254740993, 9007199254740993"
  })
  void aQuantityIsReadExactly(String text, BigDecimal amount) {
    assertThat(Quantities.parse(text).orElseThrow()).isEqualByComparingTo(amount);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "Gi", "-1", " 1", "1K", "1ki", "1GB", "1e", "1e3k", "1e1000"})
  void otherTextIsRefused(String text) {
    assertThat(Quantities.parse(text)).isEmpty();
  }

  @Test
  void aNumberOfUnboundedLengthIsRefused() {
    assertThat(Quantities.parse("9".repeat(1_000_000))).isEmpty();
  }
}
