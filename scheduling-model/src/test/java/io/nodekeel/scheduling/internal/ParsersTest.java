package io.nodekeel.scheduling.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.model.ExtendedGoDuration;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.PrometheusDuration;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class ParsersTest {
  @Property(seed = "1", tries = 300)
  void anIntegerReadsBackWhileItFits(@ForAll long value) {
    assertThat(GoNumbers.tryParseLong(Long.toString(value))).hasValue(value);
    assertThat(GoNumbers.tryParseLong(BigInteger.valueOf(value).flipBit(64).toString())).isEmpty();
  }

  @Property(seed = "2", tries = 500)
  void aFiniteFloatReadsBackInEverySpelling(@ForAll long bits) {
    double value = Double.longBitsToDouble(bits) + 0.0;

    for (String text :
        List.of(Double.toString(value), Double.toHexString(value), GoNumbers.format(value))) {
      assertThat(GoNumbers.tryParseDouble(text).stream().boxed().toList())
          .isEqualTo(Double.isFinite(value) ? List.of(value) : List.of());
    }
  }

  @Example
  void underscoresCountAsInGo() {
    assertThat(GoNumbers.tryParseDouble("0.2_5")).hasValue(0.25);
    assertThat(GoNumbers.tryParseDouble("0x_1_fp0")).hasValue(31);
    assertThat(List.of("_1", "1_", "1__0", "1_.0", "1_e1"))
        .allSatisfy(text -> assertThat(GoNumbers.tryParseDouble(text)).isEmpty());
    assertThat(GoNumbers.tryParseLong("1_0")).isEmpty();
  }

  @Property(seed = "3", tries = 500)
  void aQuantityHasTheAmountThatFabric8Gives(
      @ForAll @IntRange(min = -99_999, max = 99_999) int digits,
      @ForAll @IntRange(max = 3) int scale,
      @ForAll("suffixes") String suffix) {
    // Few enough digits that fabric8 is exact.
    String text = BigDecimal.valueOf(digits, scale).toPlainString() + suffix;

    assertThat(Quantities.tryParse(text))
        .contains(new Quantity(text).getNumericalAmount().setScale(9, RoundingMode.UP));
  }

  @Property(seed = "4", tries = 300)
  void theTermsOfADurationAddUp(@ForAll @Size(5) List<@IntRange(max = 999) Integer> counts) {
    Duration clock =
        Duration.ofHours(counts.get(2)).plusMinutes(counts.get(3)).plusMillis(counts.get(4));
    Duration all = clock.plusDays(counts.get(0) * 7L + counts.get(1));
    String clockText = counts.get(2) + "h" + counts.get(3) + "m" + counts.get(4) + "ms";
    String allText = counts.get(0) + "w" + counts.get(1) + "d" + clockText;

    assertThat(GoDuration.parse("-" + clockText).toDuration()).isEqualTo(clock.negated());
    assertThat(ExtendedGoDuration.parse(allText).toDuration()).isEqualTo(all);
    assertThat(PrometheusDuration.parse(allText).toDuration()).isEqualTo(all);
  }

  @Property(seed = "5", tries = 200)
  void anAnnotationKeyNamesItsContainer(
      @ForAll @Chars({'a', '1', '-', '.'}) @StringLength(min = 1, max = 63) String container,
      @ForAll boolean isLimit) {
    String key =
        "nvidia.com/container." + container + ".gpu-memory." + (isLimit ? "limit" : "request");

    assertThat(NvFractionKey.parse(key)).contains(new NvFractionKey(container, isLimit));
    assertThat(NvFractionKey.parse(key + container)).isEmpty();
    assertThat(NvFractionKey.parse(container + key)).isEmpty();
  }

  @Property(seed = "6", tries = 3000)
  void anyTextGivesABoundedValueOrNone(@ForAll("jumbles") String text) {
    assertThat(GoNumbers.tryParseDouble(text).orElse(0)).isFinite();
    assertThat(Quantities.tryParse(text).orElse(BigDecimal.ZERO).precision()).isLessThan(210);
    GoNumbers.tryParseLong(text)
        .ifPresent(value -> assertThat(new BigInteger(text)).isEqualTo(value));
  }

  @Example
  void longTextAndHugeExponentsAreRefusedWithoutBeingWorkedOut() {
    String digits = "9".repeat(1_000_000);

    for (String text : List.of(digits, digits + "s", "1e" + digits, "1e999999999", "1e1000")) {
      assertThat(GoNumbers.tryParseLong(text)).isEmpty();
      assertThat(GoNumbers.tryParseDouble(text)).isEmpty();
      assertThat(Quantities.tryParse(text)).isEmpty();
      assertThat(GoDuration.tryParse(text)).isEmpty();
    }
  }

  @Provide
  Arbitrary<String> suffixes() {
    return Arbitraries.of(
        "", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "e3", "E-2");
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of(
            "0",
            "1",
            "99",
            "9999999999",
            ".",
            "-",
            "+",
            "e",
            "Ei",
            "m",
            "0x",
            "p",
            "_",
            "f",
            " ",
            "NaN")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }
}
