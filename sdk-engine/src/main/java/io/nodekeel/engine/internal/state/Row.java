package io.nodekeel.engine.internal.state;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One line of stored state: a type, then its fields. */
public record Row(ImmutableList<String> words) {
  /** Instants and durations are written in ISO 8601. */
  public static Row of(String type, Object... fields) {
    return new Row(
        Stream.concat(Stream.of(type), Arrays.stream(fields).map(String::valueOf))
            .collect(toImmutableList()));
  }

  public String type() {
    return words.get(0);
  }

  public String text(int field) {
    return words.get(field + 1);
  }

  public List<String> textsFrom(int field) {
    return words.subList(field + 1, words.size());
  }

  public int number(int field) {
    return Integer.parseInt(text(field));
  }

  public Instant instant(int field) {
    return Instant.parse(text(field));
  }
}
