package io.nodekeel.gcp.internal.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import com.google.common.math.LongMath;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class AmountsTest {
  @Property(seed = "1", tries = 300)
  void everySuffixScalesOrIsTooLarge(
      @ForAll @LongRange(max = 100_000) long number,
      @ForAll @IntRange(min = 1, max = 6) int power,
      @ForAll boolean binary) {
    String suffix =
        binary ? "KMGTPE".charAt(power - 1) + "i" : "kMGTPE".substring(power - 1, power);
    long amount = LongMath.saturatedMultiply(number, LongMath.pow(binary ? 1024 : 1000, power));

    if (amount == Long.MAX_VALUE) {
      assertThatIllegalArgumentException().isThrownBy(() -> Amounts.units(number + suffix));
    } else {
      assertThat(Amounts.units(number + suffix)).isEqualTo(amount);
    }
  }

  @Property(seed = "2", tries = 200)
  void aPercentageIsAPartOfTheWhole(
      @ForAll @LongRange(max = 1L << 45) long whole, @ForAll @IntRange(max = 100) int percent) {
    assertThat(Amounts.partOf(whole, percent + "%")).isCloseTo(whole * percent / 100, within(1L));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Amounts.partOf(whole, (percent + 101) + "%"));
  }

  @Property(seed = "3", tries = 2000)
  void anyTextGivesAnAmountOrOurError(@ForAll("jumbles") String text) {
    try {
      assertThat(Amounts.partOf(1000, text)).isNotNegative();
    } catch (IllegalArgumentException e) {
      assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class);
    }
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of("0", "1", "99", "9999999999", ".", "-", "e", "Ei", "E", "m", "%")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }
}
