package io.nodekeel.simulator.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.simulator.internal.csv.TableRow;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The kinds of value that several workload files have. */
final class Fields {
  private Fields() {}

  /** The row's name. Refuses one that is in {@code firstLines}, and otherwise adds it there. */
  static String uniqueName(TableRow row, Map<String, Long> firstLines) {
    String name = row.value("name", Fields::name);
    Long first = firstLines.putIfAbsent(name, row.line());
    if (first != null) {
      throw row.problem("name", "line " + first + " has the same name");
    }
    return name;
  }

  static String name(String text) {
    checkArgument(
        CharMatcher.javaIsoControl().matchesNoneOf(text),
        "a name cannot hold line breaks or control characters");
    checkArgument(
        text.length() <= Limits.NAME_LENGTH,
        "a name may have %s characters at most",
        Limits.NAME_LENGTH);
    return text;
  }

  /** Checks a key or value of a taint or toleration. A separator in it means two ran together. */
  static void checkWord(String text) {
    checkArgument(
        CharMatcher.whitespace().or(CharMatcher.anyOf(":;=")).matchesNoneOf(text),
        "a key or value cannot hold a space or any of : ; =, so join several with |");
  }

  /** Seconds, to the millisecond. */
  static Duration seconds(TableRow row, String column) {
    return Duration.ofMillis(
        row.decimal(column, Limits.SECONDS)
            .movePointRight(3)
            .setScale(0, RoundingMode.HALF_UP)
            .longValueExact());
  }

  static Resources resources(TableRow row) {
    return Resources.ofMib(
        row.whole("cpu_milli", 0, Limits.AMOUNT), row.whole("memory_mib", 0, Limits.AMOUNT));
  }

  /** {@code key=value|key=value}. */
  static Map<String, String> labels(TableRow row, String column) {
    Map<String, String> labels = new LinkedHashMap<>();
    for (List<String> pair :
        row.list(column, item -> Splitter.on('=').trimResults().splitToList(item))) {
      if (pair.size() != 2 || pair.get(0).isEmpty()) {
        throw row.problem(column, "labels are written key=value|key=value");
      } else if (labels.put(pair.get(0), pair.get(1)) != null) {
        throw row.problem(column, "label " + pair.get(0) + " is given twice");
      }
    }
    return labels;
  }
}
