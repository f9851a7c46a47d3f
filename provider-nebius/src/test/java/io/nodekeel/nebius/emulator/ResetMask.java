package io.nodekeel.nebius.emulator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.gson.JsonParser;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths of an {@code x-resetmask} header, with their groups multiplied out. */
record ResetMask(ImmutableSet<ImmutableList<String>> paths) {
  private static final Pattern TOKEN =
      Pattern.compile("\\G\\s*(\\w+|\"(?:\\\\.|[^\"\\\\])*\"|[*.,()])\\s*");

  /** Throws {@link IllegalArgumentException} if the text is malformed. */
  static ResetMask parse(String text) {
    Deque<String> tokens = new ArrayDeque<>();
    Matcher token = TOKEN.matcher(text);
    int end = 0;
    while (token.find()) {
      tokens.add(token.group(1));
      end = token.end();
    }
    checkArgument(text.substring(end).isBlank(), "unexpected character at %s", end);
    List<ImmutableList<String>> paths = tokens.isEmpty() ? List.of() : alternatives(tokens);
    checkArgument(tokens.isEmpty(), "unexpected '%s'", tokens.peek());
    return new ResetMask(ImmutableSet.copyOf(paths));
  }

  /** Whether the path that led here is masked, as every ancestor of a masked path is. */
  boolean isMasked() {
    return !paths.isEmpty();
  }

  /** The mask below a field that goes by any of these names. */
  ResetMask below(String... names) {
    return new ResetMask(
        paths.stream()
            .filter(
                path ->
                    !path.isEmpty()
                        && (path.get(0).equals("*") || List.of(names).contains(path.get(0))))
            .map(path -> path.subList(1, path.size()))
            .collect(toImmutableSet()));
  }

  private static List<ImmutableList<String>> alternatives(Deque<String> tokens) {
    List<ImmutableList<String>> paths = new ArrayList<>(sequence(tokens));
    while (accept(tokens, ",")) {
      paths.addAll(sequence(tokens));
    }
    return paths;
  }

  private static List<ImmutableList<String>> sequence(Deque<String> tokens) {
    List<List<ImmutableList<String>>> steps = new ArrayList<>();
    do {
      if (accept(tokens, "(")) {
        steps.add(alternatives(tokens));
        checkArgument(accept(tokens, ")"), "')' is missing");
      } else {
        String key = tokens.poll();
        checkArgument(key != null && !key.matches("[.,)]"), "a key is missing");
        steps.add(
            List.of(
                ImmutableList.of(
                    key.startsWith("\"") ? JsonParser.parseString(key).getAsString() : key)));
      }
    } while (accept(tokens, "."));
    return Lists.cartesianProduct(steps).stream()
        .map(parts -> ImmutableList.copyOf(Iterables.concat(parts)))
        .toList();
  }

  private static boolean accept(Deque<String> tokens, String expected) {
    return expected.equals(tokens.peek()) && tokens.poll() != null;
  }
}
