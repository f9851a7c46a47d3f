package io.nodekeel.cli.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nodekeel.simulator.ReplayEvent;
import java.io.PrintWriter;
import java.util.function.Consumer;

/** Shows on one line how many of a replay's pods have finished, and wipes it at the end. */
final class ProgressBar implements Consumer<ReplayEvent>, AutoCloseable {
  /** Short enough for a narrow terminal, where a line that wraps could not be wiped. */
  private static final int WIDTH = 20;

  private final PrintWriter terminal;
  private final int pods;
  private final boolean visible;
  private int finished;
  private String shown = "";

  ProgressBar(PrintWriter terminal, int pods, boolean visible) {
    this.terminal = terminal;
    this.pods = pods;
    this.visible = visible;
  }

  /** Java cannot tell whether standard error is a terminal, so the launcher says. */
  static ProgressBar onStandardError(int pods) {
    // The command's own writer would escape the carriage returns.
    return new ProgressBar(
        new PrintWriter(System.err, false, UTF_8), pods, Boolean.getBoolean("nodekeel.terminal"));
  }

  @Override
  public void accept(ReplayEvent event) {
    if (visible && event.kind() == ReplayEvent.Kind.FINISH) {
      int percent = (int) (100L * ++finished / pods);
      int filled = WIDTH * percent / 100;
      show("[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + percent + "% of pods");
    }
  }

  @Override
  public void close() {
    if (!shown.isEmpty()) {
      show(" ".repeat(shown.length()));
      show("");
    }
  }

  private void show(String line) {
    if (!line.equals(shown)) {
      shown = line;
      terminal.print("\r" + line);
      terminal.flush();
    }
  }
}
