package io.nodekeel.simulator.internal.report;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.simulator.ReplayEvent;
import io.nodekeel.simulator.internal.timeline.Disruptions;
import io.nodekeel.simulator.internal.timeline.StepSeries;
import java.util.List;
import java.util.function.Function;

/** Image changes, preemptions and maintenance, and what they cost the pods. */
final class DisruptionSection {
  private static final ImmutableMap<ReplayEvent.Kind, String> COUNTED =
      ImmutableMap.of(
          ReplayEvent.Kind.OUTDATED, "Nodes outdated",
          ReplayEvent.Kind.NOTICE, "Notices",
          ReplayEvent.Kind.PREEMPT, "Nodes preempted",
          ReplayEvent.Kind.RESTART, "Nodes restarted",
          ReplayEvent.Kind.INTERRUPT, "Pods interrupted");

  private final Html html;
  private final List<NamedReplay> replays;
  private final TimeAxis time;

  DisruptionSection(Html html, List<NamedReplay> replays, TimeAxis time) {
    this.html = html;
    this.replays = replays;
    this.time = time;
  }

  boolean hasContent() {
    return COUNTED.keySet().stream().anyMatch(this::happened);
  }

  void draw() {
    html.element("h2", "Image changes, preemptions and maintenance");
    html.element(
        "p",
        "A pod is interrupted when its node stops under it, when its gang loses a pod, or when a deadline overrides its protection.");
    BarTable table = new BarTable("What the cloud did", replays);
    COUNTED.forEach(
        (kind, label) -> table.row(label, each -> each.report().count(kind), Numbers::whole));
    table.row("Outdated node-hours", each -> each.report().outdatedNodeHours(), Numbers::amount);
    html.element(
        "div",
        () -> {
          table.draw(html, "disruptions");
          if (happened(ReplayEvent.Kind.OUTDATED)) {
            drawChart("Outdated nodes", disruptions -> disruptions.outdatedNodes);
          }
          if (happened(ReplayEvent.Kind.INTERRUPT)) {
            drawChart("Pods interrupted so far", disruptions -> disruptions.interruptedPods);
          }
        },
        "class",
        "columns");
  }

  private void drawChart(String unit, Function<Disruptions, StepSeries> series) {
    Page.overlay(
        html,
        replays,
        time,
        unit,
        TimeChart.Stroke.STEPS,
        each -> time.means(each, series.apply(each.timeline().disruptions)));
  }

  private boolean happened(ReplayEvent.Kind kind) {
    return replays.stream().anyMatch(each -> each.report().count(kind) > 0);
  }
}
