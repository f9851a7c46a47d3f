package io.nodekeel.simulator.internal.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class OutageTextTest {
  @Property(seed = "1", tries = 300)
  void anOutageReadsBackIfItEndsAfterItStarts(
      @ForAll @Chars({'a', '1', '-', ' '}) @StringLength(max = 8) String middle,
      @ForAll Outage.Kind kind,
      @ForAll @IntRange(max = 99_999_999) int from,
      @ForAll @IntRange(max = 99_999_999) int until) {
    String group = "g" + middle + "1";
    String text =
        group
            + " "
            + kind.name().toLowerCase(Locale.ROOT).replace('_', '-')
            + "\t"
            + from
            + "  "
            + until;

    if (from < until) {
      assertThat(Outage.parse(text))
          .isEqualTo(new Outage(group, kind, Duration.ofSeconds(from), Duration.ofSeconds(until)));
    } else {
      assertThatIllegalArgumentException().isThrownBy(() -> Outage.parse(text));
    }
  }
}
