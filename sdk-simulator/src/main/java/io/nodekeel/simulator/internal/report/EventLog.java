package io.nodekeel.simulator.internal.report;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.nodekeel.simulator.ReplayEvent;
import io.nodekeel.simulator.internal.csv.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes a replay's events as CSV, under the header {@code
 * time_s,event,node,group,job,replica,devices}. Later releases may add kinds of event, and columns
 * at the end.
 *
 * <p>A name that a spreadsheet would run as a formula gets a leading apostrophe, as it may have in
 * a workload file. Not thread-safe.
 */
public final class EventLog implements Consumer<ReplayEvent> {
  private final TableWriter table;

  /** Writes the header at once. The caller flushes and closes the writer. */
  public EventLog(Writer out) throws IOException {
    table =
        new TableWriter(
            out, List.of("time_s", "event", "node", "group", "job", "replica", "devices"));
  }

  /**
   * Writes one row.
   *
   * @throws UncheckedIOException if the writer fails
   */
  @Override
  public void accept(ReplayEvent event) {
    try {
      table.row(
          event.time(),
          Ascii.toLowerCase(event.kind().name()),
          event.node(),
          event.kind() == ReplayEvent.Kind.REQUEST ? event.group() : "",
          event.job(),
          event.replica() < 0 ? "" : event.replica(),
          event.kind() == ReplayEvent.Kind.BIND
              ? event.devices().stream().map(String::valueOf).collect(joining("|"))
              : "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
