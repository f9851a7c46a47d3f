package io.nodekeel.simulator.internal.report;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The replays' figures side by side, and a summary of the difference. */
final class ComparisonSection {
  private final Html html;
  private final List<NamedReplay> replays;

  ComparisonSection(Html html, List<NamedReplay> replays) {
    this.html = html;
    this.replays = replays;
  }

  void draw() {
    html.element("h2", replays.size() > 1 ? "Side by side" : "Figures");
    for (NamedReplay other : Iterables.skip(replays, 1)) {
      html.element("p", verdict(replays.get(0), other), "class", "verdict");
    }
    caveats().forEach(caveat -> html.element("p", caveat, "class", "caveat"));
    html.element(
        "div",
        () -> {
          spending().draw(html, "spending");
          service().draw(html, "service");
        },
        "class",
        "columns");
  }

  private BarTable spending() {
    BarTable table = new BarTable("What was bought", replays);
    table.row("Cost", each -> each.report().cost(), Numbers::amount);
    if (CostSection.arePriced(replays)) {
      table.row("Idle cost", each -> each.report().idleCost(), Numbers::amount);
      table.shareRow(
          "Spot share of cost",
          each -> each.report().cost() == 0 ? 0 : each.report().spotCost() / each.report().cost());
    }
    if (replays.stream().anyMatch(NamedReplay::hadGpus)) {
      table.row("GPU-hours", each -> each.hours(each.timeline().gpus.paid()), Numbers::amount);
      table.shareRow("GPUs in use", each -> each.utilization(each.timeline().gpus));
    }
    return table
        .shareRow("CPU in use", each -> each.utilization(each.timeline().cores))
        .row("Nodes bought", each -> each.report().nodesBought(), Numbers::whole)
        .row("Most nodes at once", each -> each.report().peakNodes(), Numbers::whole);
  }

  private BarTable service() {
    return new BarTable("What pods got", replays)
        .row("Mean wait", each -> seconds(each.report().meanWait()), Numbers::time)
        .row(
            "95th percentile wait",
            each -> seconds(each.report().waitAtQuantile(0.95)),
            Numbers::time)
        .row("Longest wait", each -> seconds(each.report().waitAtQuantile(1)), Numbers::time)
        .row("Evictions", each -> each.report().evictions(), Numbers::whole)
        .row("Pods finished", each -> each.report().finishedPods(), Numbers::whole)
        .row("Simulated time", each -> seconds(each.report().length()), Numbers::time);
  }

  private String verdict(NamedReplay one, NamedReplay other) {
    ToDoubleFunction<NamedReplay> wait = each -> seconds(each.report().meanWait());
    boolean priced = CostSection.arePriced(replays);
    ToDoubleFunction<NamedReplay> bill =
        each -> priced ? each.report().cost() : each.hours(each.timeline().nodes);
    return "Against "
        + other.name()
        + ", "
        + one.name()
        + (priced ? " costs " : " takes ")
        + difference(bill, one, other, "less", "more")
        + (priced ? "" : " in node-hours")
        + ", and its pods wait "
        + difference(wait, one, other, "less", "longer")
        + " on average.";
  }

  private static String difference(
      ToDoubleFunction<NamedReplay> figure,
      NamedReplay one,
      NamedReplay other,
      String less,
      String more) {
    return difference(figure.applyAsDouble(one), figure.applyAsDouble(other), less, more);
  }

  /** Such as "12.0% less", or "the same". */
  static String difference(double mine, double theirs, String less, String more) {
    if (Math.abs(mine - theirs) <= theirs * 0.0005) {
      return "the same";
    }
    String size = theirs == 0 ? "" : Numbers.percent(Math.abs(mine / theirs - 1)) + " ";
    return size + (mine < theirs ? less : more);
  }

  /** Warnings about anything in the replays that could make their figures misleading. */
  private List<String> caveats() {
    List<String> caveats = new ArrayList<>();
    if (replays.stream().map(each -> each.report().finishedPods()).distinct().count() > 1) {
      caveats.add(
          "The replays finished different numbers of pods, so they did not do the same work.");
    }
    for (NamedReplay replay : replays) {
      if (replay.report().nodesLeft() > 0) {
        caveats.add(
            "Nodes that "
                + replay.name()
                + " never gave back: "
                + Numbers.whole(replay.report().nodesLeft())
                + ". They are billed only up to its last event.");
      }
    }
    return caveats;
  }

  private static double seconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }
}
