package io.nodekeel.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nodekeel.api.internal.TerminalText;
import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps names and annotations from driving a terminal. What would move the cursor, recolour or
 * reorder text is written as the escape that JSON has for it, so JSON keeps its meaning.
 */
public final class PlainText {
  private PlainText() {}

  /** The text on one line, so that it cannot pass for further lines of ours. */
  public static String line(String text) {
    return TerminalText.escape(text);
  }

  /** A writer that lets only line ends and tabs through. */
  public static Writer guard(Writer terminal) {

    return new Writer() {
      @Override
      public void write(char[] text, int offset, int length) throws IOException {
        String newline = System.lineSeparator();
        String lines = new String(text, offset, length).replace(newline, "\n");
        terminal.write(TerminalText.escapeWithinLines(lines).replace("\n", newline));
      }

      @Override
      public void flush() throws IOException {
        terminal.flush();
      }

      @Override
      public void close() throws IOException {
        terminal.close();
      }
    };
  }

  /** Likewise for the lines that loggers print. Bytes pass as they are. */
  public static PrintStream guard(PrintStream log) {
    return new PrintStream(log, true, UTF_8) {
      @Override
      public void print(@Nullable String text) {
        super.print(TerminalText.escapeWithinLines(String.valueOf(text).replace("\r\n", "\n")));
      }
    };
  }
}
