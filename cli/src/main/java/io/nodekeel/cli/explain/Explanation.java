package io.nodekeel.cli.explain;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.cli.output.PlainText;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is said of one pod, node or request: a headline, and a few labelled lines. */
final class Explanation {
  private final String kind;
  private final String name;
  private final String state;
  private final Map<String, String> lines = new LinkedHashMap<>();
  private Reason.@Nullable Code code;

  /** {@code state} completes the headline, such as {@code waits}. */
  Explanation(String kind, String name, String state) {
    this.kind = kind;
    this.name = name;
    this.state = state;
  }

  Explanation because(Reason reason) {
    code = reason.code();
    return line("Why", reason.message());
  }

  /** Empty text adds nothing. */
  Explanation line(String label, String text) {
    if (!text.isEmpty()) {
      lines.put(label, text);
    }
    return this;
  }

  void print(PrintWriter out) {
    out.println(PlainText.line(kind + " " + name + " " + state + "."));
    lines.forEach(
        (label, text) -> out.println("  " + Strings.padEnd(label, 10, ' ') + PlainText.line(text)));
  }

  Map<String, Object> toJson() {
    Map<String, Object> json =
        new LinkedHashMap<>(ImmutableMap.of("kind", kind, "name", name, "state", state));
    if (code != null) {
      json.put("code", code.name());
    }
    lines.forEach((label, text) -> json.put(Ascii.toLowerCase(label), text));
    return json;
  }
}
