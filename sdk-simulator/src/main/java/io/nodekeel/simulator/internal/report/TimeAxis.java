package io.nodekeel.simulator.internal.report;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.simulator.internal.timeline.StepSeries;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * The time that all of a page's charts span.
 *
 * @param stepMillis the time over which each point of a curve is averaged
 */
record TimeAxis(long endMillis, long stepMillis) {
  private static final int MOST_TICKS = 8;

  /** A unit, and the multiples of it at which ticks look natural. */
  private enum Unit {
    MINUTES(Duration.ofMinutes(1), 1, 2, 5, 10, 15),
    HOURS(Duration.ofHours(1), 0.5, 1, 2, 3, 6, 12),
    DAYS(Duration.ofDays(1), 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000);

    final long millis;
    final ImmutableList<Double> spacings;

    Unit(Duration length, double... spacings) {
      this.millis = length.toMillis();
      this.spacings = Arrays.stream(spacings).boxed().collect(toImmutableList());
    }
  }

  static TimeAxis spanning(List<NamedReplay> replays) {
    return until(replays.stream().mapToLong(NamedReplay::endMillis).max().orElse(0));
  }

  static TimeAxis until(long millis) {
    long end = Math.max(60_000, millis);
    return new TimeAxis(end, StepSeries.slotMillisFor(end));
  }

  double[] means(NamedReplay replay, StepSeries series) {
    return series.means(stepMillis, replay.endMillis());
  }

  /** For each step up to the end, the level's integral up to that step's end. */
  double[] hoursSoFar(StepSeries series, long untilMillis) {
    double[] sums = new double[(int) Math.ceil(steps(untilMillis))];
    Arrays.setAll(
        sums,
        step ->
            series.areaUntil(Math.min(untilMillis, (step + 1) * stepMillis)) / Unit.HOURS.millis);
    return sums;
  }

  /** Where a time is, counted in steps. */
  double steps(long millis) {
    return (double) millis / stepMillis;
  }

  /** Writes the ticks and the unit. */
  void draw(Html html) {
    for (Unit unit : Unit.values()) {
      double end = (double) endMillis / unit.millis;
      for (double spacing : unit.spacings) {
        if (end / spacing < MOST_TICKS) {
          html.element("div", () -> drawTicks(html, spacing, end), "class", "x-axis");
          html.element(
              "div", Ascii.toLowerCase(unit.name()) + " from the start", "class", "x-unit");
          return;
        }
      }
    }
  }

  private static void drawTicks(Html html, double spacing, double end) {
    for (int tick = 0; tick * spacing <= end; tick++) {
      String position = Numbers.position(tick * spacing, end);
      html.element("span", Numbers.brief(tick * spacing), "style", "left:" + position);
    }
  }
}
