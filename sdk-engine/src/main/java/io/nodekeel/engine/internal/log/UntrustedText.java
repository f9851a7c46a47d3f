package io.nodekeel.engine.internal.log;

import com.google.common.base.Ascii;
import io.nodekeel.api.internal.TerminalText;
import org.jspecify.annotations.Nullable;

/** Makes text and exceptions that come from users and plug-ins safe to log. */
public final class UntrustedText {
  private static final int LONGEST_MESSAGE = 2000;
  private static final int DEEPEST_CAUSE = 8;

  private UntrustedText() {}

  /** Spells out whatever could end a log line, steer a terminal or reverse the text. */
  public static String oneLine(String text) {
    return TerminalText.escape(text.replace("\n", "\\n"));
  }

  public static String shortened(String message) {
    return Ascii.truncate(message, LONGEST_MESSAGE, "...");
  }

  /** Its {@code toString()}, or its class if even that fails. */
  public static String describe(Throwable thrown) {
    try {
      return String.valueOf(thrown.toString());
    } catch (RuntimeException | Error e) {
      return thrown.getClass().getName();
    }
  }

  /** A stand-in with the same stack traces, whose messages are one short line each. */
  public static Throwable loggable(Throwable thrown) {
    return standIn(thrown, DEEPEST_CAUSE);
  }

  private static Throwable standIn(Throwable thrown, int causesLeft) {
    String message = oneLine(shortened(describe(thrown)));
    try {
      Throwable cause = causesLeft == 0 ? null : thrown.getCause();
      Throwable standIn =
          new SanitizedException(message, cause == null ? null : standIn(cause, causesLeft - 1));
      standIn.setStackTrace(thrown.getStackTrace());
      return standIn;
    } catch (RuntimeException | Error e) {
      return new SanitizedException(message, null);
    }
  }

  private static final class SanitizedException extends Exception {
    private static final long serialVersionUID = 1;

    SanitizedException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }
}
