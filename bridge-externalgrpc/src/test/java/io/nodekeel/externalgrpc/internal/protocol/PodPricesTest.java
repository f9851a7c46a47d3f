package io.nodekeel.externalgrpc.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.nodekeel.api.provider.CloudException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PodPricesTest {
  private static final ImmutableMap<String, Double> FACTORS =
      ImmutableMap.<String, Double>builder()
          .putAll(Map.of("n", 1e-9, "u", 1e-6, "m", 1e-3))
          .putAll(Map.of("k", 1e3, "M", 1e6, "G", 1e9, "T", 1e12, "P", 1e15, "E", 1e18))
          .putAll(
              Map.of(
                  "Ki", 0x1p10, "Mi", 0x1p20, "Gi", 0x1p30, "Ti", 0x1p40, "Pi", 0x1p50, "Ei",
                  0x1p60))
          .buildOrThrow();

  @Test
  void everyTextOfUpToThreePiecesIsReadAsItsNumberTimesItsSuffixOrRefused() throws CloudException {
    List<String> pieces =
        List.of(
            "", "0", "7", "25", ".", "+", "e", "e-", "e3", "i", "K", "n", "u", "m", "k", "M", "G",
            "T", "P", "E");
    for (List<String> choice : Lists.cartesianProduct(Collections.nCopies(3, pieces))) {
      String text = String.join("", choice);
      Optional<Double> expected = valueOf(text).filter(value -> value <= 0x1p63);
      if (expected.isPresent()) {
        assertThat(PodPrices.amount(text))
            .as(text)
            .isCloseTo(expected.get(), withinPercentage(1e-9));
      } else {
        assertThatThrownBy(() -> PodPrices.amount(text), text).isInstanceOf(CloudException.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1e999", "1e99999999999", "1ni", "1ki", "1e3k", "-1", "NaN", "1d", " 1"})
  void whatNoPodCanAskForIsRefused(String text) {
    assertThatThrownBy(() -> PodPrices.amount(text))
        .isInstanceOf(CloudException.class)
        .hasMessageContaining(text);
  }

  /** A number has a suffix or an exponent, and never both. */
  private static Optional<Double> valueOf(String text) {
    String suffix = FACTORS.keySet().stream().filter(text::endsWith).findFirst().orElse("");
    String number = text.substring(0, text.length() - suffix.length());
    try {
      return suffix.isEmpty() || !number.matches(".*[eE].*")
          ? Optional.of(new BigDecimal(number).doubleValue() * FACTORS.getOrDefault(suffix, 1.0))
          : Optional.empty();
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }
}
