package io.nodekeel.simulator;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Writes a replay's events as CSV. Not thread-safe. */
public final class EventLog implements Consumer<ReplayEvent> {
  private final CSVPrinter printer;

  /** Writes the header at once. The caller closes the writer. */
  public EventLog(Writer out) throws IOException {
    printer =
        CSVFormat.RFC4180
            .builder()
            .setRecordSeparator('\n')
            .setHeader("time_s", "event", "node", "group", "job", "replica", "devices")
            .get()
            .print(out);
  }

  /**
   * Writes one row.
   *
   * @throws UncheckedIOException if the writer fails
   */
  @Override
  public void accept(ReplayEvent event) {
    try {
      printer.printRecord(
          BigDecimal.valueOf(event.time().toMillis(), 3).stripTrailingZeros().toPlainString(),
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
