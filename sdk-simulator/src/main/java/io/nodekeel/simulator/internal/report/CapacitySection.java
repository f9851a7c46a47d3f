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
final class CapacitySection {
  private final Html html;
  private final List<NamedReplay> replays;
  private final TimeAxis time;

  CapacitySection(Html html, List<NamedReplay> replays, TimeAxis time) {
    this.html = html;
    this.replays = replays;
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
    if (replays.stream().anyMatch(NamedReplay::hadGpus)) {
      draw("GPUs", timeline -> timeline.gpus);
    }
    draw("CPU cores", timeline -> timeline.cores);
  }

  private void draw(String unit, Function<Timeline, Timeline.ResourceUsage> resource) {
    Map<NamedReplay, List<Curve>> curves =
        Maps.toMap(replays, each -> curves(each, resource.apply(each.timeline())));
    TimeChart chart =
        new TimeChart(time, unit, curves.values().stream().flatMap(List::stream).toList());
    html.element(
        "div",
        () -> curves.forEach((replay, own) -> drawFigure(replay, unit, chart, own)),
        "class",
        "columns");
  }

  private void drawFigure(NamedReplay replay, String unit, TimeChart chart, List<Curve> curves) {
    html.element(
        "figure",
        () -> {
          html.element("figcaption", () -> Page.key(html, replay.colour(), replay.name()));
          chart.draw(html, unit + " running, waiting and paid for under " + replay.name(), curves);
        });
  }

  /** The areas overlap, so each shows only where the later ones do not cover it. */
  private List<Curve> curves(NamedReplay replay, Timeline.ResourceUsage use) {
    long end = replay.endMillis();
    double[] paid = time.means(replay, use.paid());
    return List.of(
        new Curve("idle", Stroke.AREA, paid, end),
        new Curve("waiting", Stroke.AREA, time.means(replay, use.wanted()), end),
        new Curve("running", Stroke.AREA, time.means(replay, use.running()), end),
        new Curve("paid", Stroke.STEPS, paid, end));
  }
}
