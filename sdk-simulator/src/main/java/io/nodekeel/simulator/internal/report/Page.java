package io.nodekeel.simulator.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.nodekeel.simulator.internal.report.TimeChart.Curve;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;

/** The document around the sections, and the parts that several of them use. */
public final class Page {
  /** A second defence behind the escaping: nothing can be run or fetched. */
  private static final String POLICY = "default-src 'none'; style-src 'unsafe-inline'";

  private Page() {}

  public static String render(String title, List<String> notes, List<NamedReplay> replays) {
    Html html = new Html().verbatim("<!DOCTYPE html>\n");
    html.element(
        "html",
        () -> {
          html.element("head", () -> drawHead(html, title));
          html.element(
              "body",
              () -> {
                html.element("header", () -> drawHeader(html, title, notes));
                html.element("main", () -> drawSections(html, replays));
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
    // The first replay is drawn last, on top.
    List<Curve> curves =
        Lists.reverse(replays).stream()
            .map(each -> new Curve(each.colour(), stroke, values.apply(each), each.endMillis()))
            .toList();
    html.element(
        "figure",
        () -> {
          html.element(
              "figcaption", () -> replays.forEach(each -> key(html, each.colour(), each.name())));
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

  private static void drawSections(Html html, List<NamedReplay> replays) {
    TimeAxis time = TimeAxis.spanning(replays);
    WaitSection waits = new WaitSection(html, replays, time);
    html.element("section", new ComparisonSection(html, replays)::draw)
        .element("section", new CapacitySection(html, replays, time)::draw)
        .element("section", new CostSection(html, replays, time)::draw)
        .element("section", waits::draw);
    DisruptionSection disruptions = new DisruptionSection(html, replays, time);
    if (disruptions.hasContent()) {
      html.element("section", disruptions::draw);
    }
    if (waits.anyJobNeverRan()) {
      html.element("section", waits::drawJobsThatNeverRan);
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
