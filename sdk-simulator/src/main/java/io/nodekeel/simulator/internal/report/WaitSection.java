package io.nodekeel.simulator.internal.report;

import com.google.common.base.Ascii;
import io.nodekeel.simulator.UnplacedJob;
import io.nodekeel.simulator.internal.timeline.Timeline;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** How long pods waited and when, and the jobs that never ran. */
final class WaitSection {
  private static final int MOST_REASONS = 10;
  private static final int LONGEST_REASON = 600;

  private final Html html;
  private final List<NamedReplay> replays;
  private final TimeAxis time;

  WaitSection(Html html, List<NamedReplay> replays, TimeAxis time) {
    this.html = html;
    this.replays = replays;
    this.time = time;
  }

  void draw() {
    html.element("h2", "Waits");
    html.element(
        "p",
        "A pod's wait is its finish less its submit time and duration, so evictions add to it.");
    html.element(
        "div",
        () -> {
          byLength().draw(html, "waits");
          Page.overlay(html, replays, time, "Pod-hours of waiting so far", this::soFar);
        },
        "class",
        "columns");
  }

  boolean anyJobNeverRan() {
    return replays.stream().anyMatch(each -> !each.report().unplaced().isEmpty());
  }

  void drawJobsThatNeverRan() {
    html.element("h2", "Jobs that never ran");
    html.element("p", "They count in none of the charts.");
    Runnable lists = () -> replays.forEach(each -> html.element("div", () -> drawUnplaced(each)));
    html.element("div", lists, "class", "columns");
  }

  private BarTable byLength() {
    BarTable table = new BarTable("Pods that waited", replays);
    Duration longest =
        replays.stream()
            .map(each -> each.report().waitAtQuantile(1))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    List<Duration> ends = Timeline.WAIT_BANDS;
    addBand(table, "not at all", 0);
    for (int band = 1; band <= ends.size() && ends.get(band - 1).compareTo(longest) < 0; band++) {
      long from = ends.get(band - 1).toMinutes();
      String range =
          band == ends.size() ? "over " + from : from + " to " + ends.get(band).toMinutes();
      addBand(table, range + " min", band);
    }
    return table.onOneScale();
  }

  private static void addBand(BarTable table, String label, int band) {
    table.row(label, each -> each.timeline().podsByWait[band], Numbers::whole);
  }

  private double[] soFar(NamedReplay replay) {
    double[] waited = replay.hoursSoFar(replay.timeline().pods.wanted(), time);
    double[] ran = replay.hoursSoFar(replay.timeline().pods.running(), time);
    Arrays.setAll(waited, step -> Math.max(0, waited[step] - ran[step]));
    return waited;
  }

  private void drawUnplaced(NamedReplay replay) {
    List<UnplacedJob> jobs = replay.report().unplaced();
    Map<String, List<UnplacedJob>> byReason =
        jobs.stream()
            .collect(
                Collectors.groupingBy(
                    job -> job.reason().message(), LinkedHashMap::new, Collectors.toList()));
    String heading = replay.name() + ": " + Numbers.whole(jobs.size());
    html.element("h3", () -> Page.key(html, replay.colour(), heading));
    html.element(
        "dl", () -> byReason.values().stream().limit(MOST_REASONS).forEach(this::drawAlike));
    if (byReason.size() > MOST_REASONS) {
      html.element("p", "Further reasons: " + Numbers.whole(byReason.size() - MOST_REASONS));
    }
  }

  private void drawAlike(List<UnplacedJob> jobs) {
    String others = jobs.size() == 1 ? "" : " and " + Numbers.whole(jobs.size() - 1) + " more";
    html.element("dt", () -> html.element("bdi", jobs.get(0).job()).text(others));
    html.element("dd", Ascii.truncate(jobs.get(0).reason().message(), LONGEST_REASON, "..."));
  }
}
