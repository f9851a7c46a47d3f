package io.nodekeel.cli.output;

import com.google.common.collect.Iterables;
import io.nodekeel.api.policy.Reason;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Prints the reasons for pods or nodes, with one line for all that share a reason. */
public final class ReasonPrinter {
  private static final int MOST_REASONS = 10;

  private ReasonPrinter() {}

  /** Prints nothing if there are no reasons. */
  public static void print(PrintWriter out, String heading, Map<String, Reason> bySubject) {
    if (bySubject.isEmpty()) {
      return;
    }
    Map<Reason, List<String>> byReason = new LinkedHashMap<>();
    bySubject.forEach(
        (subject, reason) ->
            byReason.computeIfAbsent(reason, unused -> new ArrayList<>()).add(subject));
    out.println();
    out.println(heading + ": " + Figures.count(bySubject.size()));
    for (var alike : Iterables.limit(byReason.entrySet(), MOST_REASONS)) {
      List<String> subjects = alike.getValue();
      String others =
          subjects.size() == 1 ? "" : " and " + Figures.count(subjects.size() - 1) + " more";
      out.println(
          PlainText.line("  " + subjects.get(0) + others + ": " + alike.getKey().message()));
    }
    if (byReason.size() > MOST_REASONS) {
      out.println(
          "  --output json lists the other "
              + Figures.count(byReason.size() - MOST_REASONS)
              + " reasons.");
    }
  }
}
