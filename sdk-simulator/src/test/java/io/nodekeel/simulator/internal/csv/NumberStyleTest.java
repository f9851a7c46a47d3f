package io.nodekeel.simulator.internal.csv;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.text.NumberFormat;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;

/** The JDK's number formats stand for spreadsheets. */
class NumberStyleTest {
  @Provide
  Arbitrary<NumberFormat> formats() {
    return Arbitraries.of("en-US", "de-DE", "fr-FR", "de-CH", "sv-SE", "pt-BR")
        .map(Locale::forLanguageTag)
        .map(NumberFormat::getInstance);
  }

  @Property(seed = "1", tries = 2000)
  void aNumberIsReadRightOnceTheFileShowsItsStyle(
      @ForAll("formats") NumberFormat format,
      @ForAll @LongRange(min = -9_999_999_999L, max = 9_999_999_999L) long digits,
      @ForAll @IntRange(max = 3) int scale,
      @ForAll boolean grouped) {
    BigDecimal number = BigDecimal.valueOf(digits, scale);
    format.setGroupingUsed(grouped);
    NumberStyle style = new NumberStyle(';');
    style.learnFrom(format.format(0.5));

    assertThat(style.parse(format.format(number), false)).isEqualByComparingTo(number);
  }

  @Property(seed = "2", tries = 2000)
  void aloneItIsReadRightOrCalledAmbiguous(
      @ForAll("formats") NumberFormat format,
      @ForAll @LongRange(max = 9_999_999) long digits,
      @ForAll @IntRange(max = 3) int scale) {
    BigDecimal number = BigDecimal.valueOf(digits, scale);
    String cell = format.format(number);
    NumberStyle style = new NumberStyle(';');
    style.learnFrom(cell);

    try {
      assertThat(style.parse(cell, false)).isEqualByComparingTo(number);
    } catch (IllegalArgumentException e) {
      assertThat(cell).matches("\\d{1,3}[.,]\\d{3}");
      assertThat(e).hasMessageContaining("could mark thousands or decimals");
    }
  }

  @Property(seed = "3", tries = 3000)
  void anyTextGivesASmallNumberOrOurError(
      @ForAll @Chars({'0', '1', '9', '.', ',', ' ', '-', 'e', '\''}) @StringLength(max = 9)
          String cell,
      @ForAll boolean whole) {
    NumberStyle style = new NumberStyle(',');
    style.learnFrom(cell);

    try {
      assertThat(style.parse(cell, whole).scale()).isBetween(-1100, 1100);
    } catch (IllegalArgumentException e) {
      assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class);
    }
  }
}
