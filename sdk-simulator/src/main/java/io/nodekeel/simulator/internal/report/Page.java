package io.nodekeel.simulator.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.simulator.internal.report.TimeChart.Curve;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The document around the sections, and the parts that several of them use. */
public final class Page {
  /** A second defence behind the escaping: nothing can be run or fetched. */
  private static final String POLICY = "default-src 'none'; style-src 'unsafe-inline'";

  private static final int MOST_CAVEATS = 40;
  private static final int LONGEST_CAVEAT = 600;

  private Page() {}

  public static String render(
      String title, List<String> notes, List<String> caveats, List<NamedReplay> replays) {
    Html html = new Html().verbatim("<!DOCTYPE html>\n");
    html.element(
        "html",
        () -> {
          html.element("head", () -> drawHead(html, title));
          html.element(
              "body",
              () -> {
                html.element("header", () -> drawHeader(html, title, notes));
                html.element("main", () -> drawSections(html, caveats, replays));
              });
        },
        "lang",
        "en");
    return html + "\n";
  }

  /** A name beside a patch of its colour. */
  static void key(Html html, String colour, String name) {
    html.element("span", () -> html.element("bdi", name), "class", "key " + colour);
  }

  /** One chart with a running total for each replay. */
  static void overlay(
      Html html,
      List<NamedReplay> replays,
      TimeAxis time,
      String unit,
      Function<NamedReplay, double[]> totals) {
    overlay(html, replays, time, unit, TimeChart.Stroke.SLOPE, totals);
  }

  /** One chart with a curve for each replay. */
  static void overlay(
      Html html,
      List<NamedReplay> replays,
      TimeAxis time,
      String unit,
      TimeChart.Stroke stroke,
      Function<NamedReplay, double[]> values) {
    Map<Legend, Curve> curves = new LinkedHashMap<>();
    replays.forEach(
        each ->
            curves.put(
                each.legend(),
                new Curve(each.colour(), stroke, values.apply(each), each.endMillis())));
    overlay(html, time, unit, curves);
  }

  /** One chart with these curves. The first is drawn last, on top. */
  static void overlay(Html html, TimeAxis time, String unit, Map<Legend, Curve> named) {
    List<Curve> curves = ImmutableList.copyOf(named.values()).reverse();
    html.element(
        "figure",
        () -> {
          html.element(
              "figcaption",
              () -> named.keySet().forEach(each -> key(html, each.colour(), each.name())));
          new TimeChart(time, unit, curves).draw(html, unit + ", over time", curves);
        });
  }

  private static void drawHead(Html html, String title) {
    html.empty("meta", "charset", "utf-8")
        .empty("meta", "http-equiv", "Content-Security-Policy", "content", POLICY)
        .empty("meta", "name", "viewport", "content", "width=device-width, initial-scale=1")
        .element("title", title)
        .element("style", () -> html.verbatim(styleSheet()));
  }

  private static void drawHeader(Html html, String title, List<String> notes) {
    html.element("p", "Nodekeel replay", "class", "brand").element("h1", title);
    notes.forEach(note -> html.element("p", note));
  }

  private static void drawSections(Html html, List<String> caveats, List<NamedReplay> replays) {
    TimeAxis time = TimeAxis.spanning(replays);
    WaitSection waits = new WaitSection(html, replays, time);
    html.element("section", new ComparisonSection(html, replays)::draw);
    if (!replays.get(0).inputs().recordedNodes().isEmpty()) {
      html.element("section", new RecordedBillSection(html, replays)::draw);
    }
    if (!caveats.isEmpty()) {
      html.element("section", () -> drawCaveats(html, caveats));
    }
    html.element("section", new CapacitySection(html, replays, time)::draw)
        .element("section", new CostSection(html, replays, time)::draw);
    if (CostSection.arePriced(replays)) {
      html.element("section", new CostSharesSection(html, replays)::draw);
    }
    html.element("section", waits::draw);
    DisruptionSection disruptions = new DisruptionSection(html, replays, time);
    if (disruptions.hasContent()) {
      html.element("section", disruptions::draw);
    }
    if (waits.anyJobNeverRan()) {
      html.element("section", waits::drawJobsThatNeverRan);
    }
    html.element("section", new SettingsSection(html, replays)::draw);
  }

  private static void drawCaveats(Html html, List<String> caveats) {
    html.element("h2", "What the recording assumes or leaves out");
    caveats.stream()
        .limit(MOST_CAVEATS)
        .forEach(
            caveat ->
                html.element(
                    "p", Ascii.truncate(caveat, LONGEST_CAVEAT, "..."), "class", "caveat"));
    if (caveats.size() > MOST_CAVEATS) {
      html.element("p", "Further notes: " + Numbers.whole(caveats.size() - MOST_CAVEATS));
    }
  }

  private static String styleSheet() {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream("page.css"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
