package io.nodekeel.simulator.internal.report;

import com.google.common.collect.Maps;
import io.nodekeel.simulator.internal.report.TimeChart.Curve;
import io.nodekeel.simulator.internal.report.TimeChart.Stroke;
import io.nodekeel.simulator.internal.timeline.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Demand against capacity: a chart for each replay and resource, on one scale for each resource.
 */
final class Capacity {
  private final Html html;
  private final List<Outcome> outcomes;
  private final TimeAxis time;

  Capacity(Html html, List<Outcome> outcomes, TimeAxis time) {
    this.html = html;
    this.outcomes = outcomes;
    this.time = time;
  }

  void draw() {
    html.element("h2", "Demand against capacity");
    html.element(
        "p",
        "Demand is what pods request. A node is paid for from its request until its removal. Each"
            + " point is the mean of "
            + Numbers.length(Duration.ofMillis(time.stepMillis()))
            + ".");
    html.element(
        "div",
        () -> {
          Page.key(html, "running", "Running");
          Page.key(html, "waiting", "Waiting");
          Page.key(html, "idle", "Booting or unused");
          Page.key(html, "paid", "Paid for");
        },
        "class",
        "legend");
    if (outcomes.stream().anyMatch(Outcome::hadGpus)) {
      draw("GPUs", timeline -> timeline.gpus);
    }
    draw("CPU cores", timeline -> timeline.cores);
  }

  private void draw(String unit, Function<Timeline, Timeline.Use> resource) {
    Map<Outcome, List<Curve>> curves =
        Maps.toMap(outcomes, each -> curves(each, resource.apply(each.timeline())));
    TimeChart chart =
        new TimeChart(time, unit, curves.values().stream().flatMap(List::stream).toList());
    html.element(
        "div",
        () -> curves.forEach((outcome, own) -> drawFigure(outcome, unit, chart, own)),
        "class",
        "columns");
  }

  private void drawFigure(Outcome outcome, String unit, TimeChart chart, List<Curve> curves) {
    html.element(
        "figure",
        () -> {
          html.element("figcaption", () -> Page.key(html, outcome.colour(), outcome.name()));
          chart.draw(html, unit + " running, waiting and paid for under " + outcome.name(), curves);
        });
  }

  /** What shows of each area is the part that those after it do not cover. */
  private List<Curve> curves(Outcome outcome, Timeline.Use use) {
    long end = outcome.endMillis();
    double[] paid = time.means(outcome, use.paid());
    return List.of(
        new Curve("idle", Stroke.AREA, paid, end),
        new Curve("waiting", Stroke.AREA, time.means(outcome, use.wanted()), end),
        new Curve("running", Stroke.AREA, time.means(outcome, use.running()), end),
        new Curve("paid", Stroke.STEPS, paid, end));
  }
}
