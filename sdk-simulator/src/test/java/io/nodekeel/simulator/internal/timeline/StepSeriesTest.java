package io.nodekeel.simulator.internal.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StepSeriesTest {
  @ParameterizedTest
  @ValueSource(longs = {1_000, 7_679_999, 7_680_000, 2_600_000_000L})
  void meansAreThoseOfTheIntervalsWhateverTheOrderAndTheMerging(long end) {
    Random random = new Random(end);
    long step = StepSeries.slotMillisFor(end);
    StepSeries level = new StepSeries();
    double[] areas = new double[(int) ((end + step - 1) / step)];
    for (int i = 0; i < 200; i++) {
      long from = random.nextLong(end);
      long until = i == 100 ? end : from + random.nextLong(end - from);
      double amount = random.nextInt(32) / 4.0;
      level.change(Duration.ofMillis(from), amount);
      level.change(Duration.ofMillis(until), -amount);
      for (int at = 0; at < areas.length; at++) {
        areas[at] +=
            amount * Math.max(0, Math.min(until, (at + 1) * step) - Math.max(from, at * step));
      }
    }
    double[] expected = new double[areas.length];
    Arrays.setAll(expected, at -> areas[at] / Math.min(step, end - at * step));

    assertThat(level.means(step, end)).containsExactly(expected, within(1e-6));
    assertThat(expected.length).isLessThanOrEqualTo(StepSeries.SLOTS);
  }
}
