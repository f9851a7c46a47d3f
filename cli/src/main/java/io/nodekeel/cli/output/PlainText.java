package io.nodekeel.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Keeps names and annotations from driving a terminal. What would move the cursor, recolour or
 * reorder text is written as the escape that JSON has for it, so JSON keeps its meaning.
 */
public final class PlainText {
  private static final CharMatcher ACTIVE =
      CharMatcher.javaIsoControl()
          .or(CharMatcher.inRange('\u2028', '\u202e'))
          .or(CharMatcher.inRange('\u2066', '\u2069'))
          .precomputed();

  private static final CharMatcher ACTIVE_IN_LINES = ACTIVE.and(CharMatcher.noneOf("\n\t"));

  private PlainText() {}

  /** The text on one line, so that it cannot pass for further lines of ours. */
  public static String line(String text) {
    return escape(text, ACTIVE);
  }

  /** A writer that lets only line ends and tabs through. */
  public static Writer guard(Writer terminal) {

    return new Writer() {
      @Override
      public void write(char[] text, int offset, int length) throws IOException {
        String newline = System.lineSeparator();
        String lines = new String(text, offset, length).replace(newline, "\n");
        terminal.write(escape(lines, ACTIVE_IN_LINES).replace("\n", newline));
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
        super.print(escape(String.valueOf(text).replace("\r\n", "\n"), ACTIVE_IN_LINES));
      }
    };
  }

  private static String escape(String text, CharMatcher active) {
    StringBuilder plain = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      if (active.matches(each)) {
        plain.append("\\u").append(HexFormat.of().toHexDigits(each));
      } else {
        plain.append(each);
      }
    }
    return plain.toString();
  }
}
