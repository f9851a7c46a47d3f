package io.nodekeel.cli.explain;

import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.cli.output.PlainText;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the argument can mean: {@code NAME}, {@code NAMESPACE/NAME}, or either after its kind. */
record NameArgument(String typed) {
  private static final Pattern POD = Pattern.compile("(?i)^(pods?|po)/");
  private static final Pattern NODE = Pattern.compile("(?i)^(nodes?|no)/");
  private static final Pattern REQUEST =
      Pattern.compile("(?i)^(provisioningrequest|capacitybuffer)/");
  private static final int MOST_SUGGESTIONS = 3;

  /** Without a kind or a namespace. */
  String name() {
    return nameIn(typed);
  }

  /** A namespace may be called {@code node} or {@code pod}, so the id as typed always counts. */
  boolean namesPod(String id) {
    String wanted = POD.matcher(typed).replaceFirst("");
    return id.equals(typed) || id.equals(wanted) || nameIn(id).equals(wanted);
  }

  boolean namesNode(String name) {
    return name.equals(NODE.matcher(typed).replaceFirst(""));
  }

  /**
   * A request's id is {@code KIND/NAMESPACE/NAME}, of which either of the first two may be left
   * out.
   */
  boolean namesRequest(String id) {
    String kind = id.substring(0, id.indexOf('/') + 1);
    return Stream.of(id, id.substring(kind.length()), kind + nameIn(id), nameIn(id))
        .anyMatch(Ascii.toLowerCase(typed)::equals);
  }

  /** Says that nothing has the name, and suggests names that contain it or differ by a typo. */
  String notFound(Collection<String> pods, Collection<String> nodes, Collection<String> requests) {
    String wanted = Ascii.toLowerCase(name());
    List<String> near =
        Streams.concat(
                pods.stream().sorted(),
                nodes.stream().sorted().map(node -> "node/" + node),
                requests.stream().sorted())
            .filter(
                id ->
                    nameIn(id).contains(wanted)
                        || Spelling.nearMiss(wanted, List.of(nameIn(id))).isPresent())
            .sorted(Comparator.comparingInt(id -> Math.abs(nameIn(id).length() - wanted.length())))
            .limit(MOST_SUGGESTIONS)
            .toList();
    return PlainText.line(
        (REQUEST.matcher(typed).find()
                ? "'"
                    + typed
                    + "' asks for no room: it is absent, finished, empty or of a class that is not served"
                : "there is no pod or node '" + typed + "'")
            + (near.isEmpty() ? "" : "; did you mean " + String.join(" or ", near) + "?"));
  }

  private static String nameIn(String id) {
    return id.substring(id.lastIndexOf('/') + 1);
  }
}
