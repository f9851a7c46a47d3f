package io.nodekeel.simulator.internal.report;

import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.internal.timeline.StepSeries;
import io.nodekeel.simulator.internal.timeline.Timeline;
import io.nodekeel.simulator.internal.workload.ReplayInputs;

/**
 * One replay on a page.
 *
 * @param position counted from 0; it chooses the colour
 */
public record NamedReplay(
    String name, int position, ReplayReport report, Timeline timeline, ReplayInputs inputs) {
  private static final double MILLIS_PER_HOUR = 3_600_000;

  long endMillis() {
    return report.length().toMillis();
  }

  /** The level's integral over the replay, such as GPU-hours. */
  double hours(StepSeries series) {
    return series.areaUntil(endMillis()) / MILLIS_PER_HOUR;
  }

  /** For each step of the axis, the level's integral up to that step's end. */
  double[] hoursSoFar(StepSeries series, TimeAxis time) {
    return time.hoursSoFar(series, endMillis());
  }

  boolean hadGpus() {
    return hours(timeline.gpus.paid()) > 0;
  }

  /** The share, from 0 to 1, of what was paid for that pods were running on. */
  double utilization(Timeline.ResourceUsage use) {
    return hours(use.paid()) == 0 ? 0 : hours(use.running()) / hours(use.paid());
  }

  /** The style sheet's class for this replay's colour. */
  String colour() {
    return "replay-" + position;
  }

  Legend legend() {
    return new Legend(name, colour());
  }
}
