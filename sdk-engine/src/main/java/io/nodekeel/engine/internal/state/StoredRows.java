package io.nodekeel.engine.internal.state;

import static java.util.stream.Collectors.joining;

import io.nodekeel.api.provider.StateStore;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One text in the state store: the line {@code nodekeel-state 1}, then a {@link Row} on each line,
 * with spaces between its URL-encoded words. Text in another format is never overwritten. Calls
 * block.
 */
public final class StoredRows {
  private static final String HEADER = "nodekeel-state 1";

  /** The text as it was read, for compare-and-set, and what it means. */
  public record Version<T>(@Nullable String text, T content) {}

  private final StateStore store;
  private final String key;

  public StoredRows(StateStore store, String key) {
    this.store = store;
    this.key = key;
  }

  /** Reads and interprets the rows, of which there are none if nothing is stored. */
  public <T> Version<T> read(Function<List<Row>, T> interpret) throws IOException {
    String text = readText();
    try {
      return new Version<>(
          text,
          interpret.apply(
              text == null ? List.of() : text.lines().skip(1).map(Row::parse).toList()));
    } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
      throw new IOException(
          "stored state '" + key + "' is damaged (" + e.getMessage() + "); remove it", e);
    }
  }

  /** Replaces what was read; no rows removes the text. */
  public void replace(Version<?> read, List<Row> rows) throws IOException {
    write(read.text(), rows);
  }

  /** Replaces whatever is stored in this format. */
  public void overwrite(List<Row> rows) throws IOException {
    write(readText(), rows);
  }

  /** Tests that this key can be written, without changing its rows. */
  public void tryWrite() throws IOException {
    String text = readText();
    // A store may skip a write that changes nothing, so a text without rows stands in for none.
    String trial = text == null ? HEADER + "\n" : text;
    if (store.compareAndSet(key, text, trial) && text == null) {
      store.compareAndSet(key, trial, null);
    }
  }

  /** The stored form of one row or more. */
  public static String text(List<Row> rows) {
    return rows.stream().map(Row::line).collect(joining("", HEADER + "\n", ""));
  }

  private @Nullable String readText() throws IOException {
    String text = store.read(key).orElse(null);
    if (text != null && !text.startsWith(HEADER + "\n")) {
      throw new IOException(
          "stored state '"
              + key
              + "' is not in format 1; run the newer release that wrote it, or remove it");
    }
    return text;
  }

  private void write(@Nullable String expected, List<Row> rows) throws IOException {
    if (!store.compareAndSet(key, expected, rows.isEmpty() ? null : text(rows))) {
      throw new IOException("stored state '" + key + "' was changed by another autoscaler");
    }
  }
}
