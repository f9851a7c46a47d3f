package io.nodekeel.engine.internal.state;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line of stored state: a type, then its fields. Immutable and thread-safe. */
public final class Row {
  private final ImmutableList<String> words;

  /** Most rows are written again and again. A race only encodes one twice. */
  private @Nullable String line;

  private Row(ImmutableList<String> words) {
    this.words = words;
  }

  public static Row of(String type, Object... fields) {
    ImmutableList.Builder<String> words =
        ImmutableList.<String>builderWithExpectedSize(fields.length + 1).add(type);
    for (Object field : fields) {
      words.add(String.valueOf(field));
    }
    return new Row(words.build());
  }

  static Row parse(String line) {
    return new Row(
        Splitter.on(' ')
            .splitToStream(line)
            .map(word -> URLDecoder.decode(word, UTF_8))
            .collect(toImmutableList()));
  }

  /** As it is stored, with its line end. */
  String line() {
    String known = line;
    if (known == null) {
      known =
          words.stream()
              .map(word -> URLEncoder.encode(word, UTF_8))
              .collect(joining(" ", "", "\n"));
      line = known;
    }
    return known;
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

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Row that && words.equals(that.words));
  }

  @Override
  public int hashCode() {
    return words.hashCode();
  }

  @Override
  public String toString() {
    return words.toString();
  }
}
