package io.nodekeel.api.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class TaintTextTest {
  @Property(seed = "1", tries = 300)
  void aTaintReadsBackHoweverItIsSpaced(
      @ForAll @Chars({'a', 'B', '.', '/', '-'}) @StringLength(min = 1, max = 20) String key,
      @ForAll @Chars({'a', 'B', '.', '_'}) @StringLength(max = 5) String value,
      @ForAll Taint.Effect effect) {
    Taint taint = new Taint(key, value, effect);
    String loose = " " + key + " = " + value + " : " + effect.toString().toUpperCase(Locale.ROOT);

    assertThat(List.of(taint.toString(), loose)).map(Taint::parse).containsOnly(taint);
  }

  @Property(seed = "2", tries = 1000)
  void anyTextGivesATaintThatReadsBackOrOurError(@ForAll("jumbles") String text) {
    Taint taint;
    try {
      taint = Taint.parse(text);
    } catch (IllegalArgumentException e) {
      assertThat(e).hasMessageStartingWith("a taint");
      return;
    }
    assertThat(Taint.parse(taint.toString())).isEqualTo(taint);
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of("a", "=", ":", " ", ":NoSchedule")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }
}
