package io.nodekeel.simulator.internal.report;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * Curves over time. Only the curves are SVG, stretched to fit; the labels are HTML, so that they
 * keep their size on a narrow screen.
 */
final class TimeChart {
  /** The drawing's height in its own units, and so the resolution of a curve. */
  private static final int HEIGHT = 500;

  private static final int MOST_TICKS = 5;

  /** How a curve is drawn. */
  enum Stroke {
    /** Filled from the axis up, one level for each step. */
    AREA,
    /** One level for each step. */
    STEPS,
    /** From 0 through the value at the end of each step. */
    SLOPE
  }

  /**
   * One series. Later ones cover earlier ones.
   *
   * @param colour a class of the style sheet
   */
  @SuppressWarnings("ArrayRecordComponent") // Curves are never compared.
  record Curve(String colour, Stroke stroke, double[] values, long endMillis) {
    double peak() {
      return Arrays.stream(values).max().orElse(0);
    }
  }

  private final TimeAxis time;
  private final String unit;
  private final double spacing;
  private final int ticks;

  /** A chart whose scale has room for all of these, so that several drawings can share it. */
  TimeChart(TimeAxis time, String unit, Collection<Curve> curves) {
    this.time = time;
    this.unit = unit;
    // Allow for rounding: a sum of doubles may lie just above a whole number, or above 0.
    double peak = curves.stream().mapToDouble(Curve::peak).max().orElse(0) - 1e-6;
    double top = peak > 0 ? peak : 1;
    double power = Math.pow(10, Math.floor(Math.log10(top / MOST_TICKS)));
    spacing =
        DoubleStream.of(1, 2, 5)
            .map(multiple -> multiple * power)
            .filter(each -> each * MOST_TICKS >= top)
            .findFirst()
            .orElse(10 * power);
    ticks = (int) Math.ceil(top / spacing);
  }

  /** {@code description} stands in for the drawing in a screen reader. */
  void draw(Html html, String description, List<Curve> curves) {
    html.element(
        "div",
        () -> {
          html.element("div", unit, "class", "y-unit");
          html.element("div", () -> drawPlot(html, description, curves), "class", "plot");
          time.draw(html);
        },
        "class",
        "chart");
  }

  private void drawPlot(Html html, String description, List<Curve> curves) {
    for (int tick = 0; tick <= ticks; tick++) {
      String label = Numbers.brief(tick * spacing);
      String style = "bottom:" + Numbers.position(tick, ticks);
      html.element("div", () -> html.element("span", label), "class", "y-tick", "style", style);
    }
    String box = "0 0 " + x(time.endMillis()) + " " + HEIGHT;
    Runnable paths = () -> curves.forEach(curve -> drawCurve(html, curve));
    html.element(
        "svg",
        paths,
        "viewBox",
        box,
        "preserveAspectRatio",
        "none",
        "role",
        "img",
        "aria-label",
        description);
  }

  private void drawCurve(Html html, Curve curve) {
    StringBuilder path = new StringBuilder("M0 " + HEIGHT);
    double[] values = curve.values();
    long series = HEIGHT;
    for (int step = 0; step < values.length; step++) {
      long y = HEIGHT - Math.round(HEIGHT * values[step] / (spacing * ticks));
      if (curve.stroke() == Stroke.SLOPE) {
        path.append(' ').append(step + 1 < values.length ? step + 1 : x(curve.endMillis()));
        path.append(' ').append(y);
      } else if (y != series) {
        path.append('H').append(step).append('V').append(y);
      }
      series = y;
    }
    path.append('H').append(x(curve.endMillis()));
    boolean filled = curve.stroke() == Stroke.AREA;
    String style = (filled ? "area " : "line ") + curve.colour();
    html.empty("path", "class", style, "d", path + (filled ? "V" + HEIGHT + "Z" : ""));
  }

  private String x(long millis) {
    return Numbers.format("%.2f", time.steps(millis));
  }
}
