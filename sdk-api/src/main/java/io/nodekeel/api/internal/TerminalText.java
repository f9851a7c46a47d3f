package io.nodekeel.api.internal;

import java.util.HexFormat;
import java.util.function.IntFunction;

/**
 * Sanitises text from users, plug-ins and clusters before it is logged or printed. A character is
 * unsafe if it could end a line, control a terminal, reorder or hide text, or break its encoding.
 */
public final class TerminalText {
  private TerminalText() {}

  /** Replaces each unsafe character with a space. */
  public static String blank(String text) {
    return replaceUnsafe(text, unsafe -> " ");
  }

  /** Replaces each unsafe character with its JSON escape, so that JSON keeps its meaning. */
  public static String escape(String text) {
    return replaceUnsafe(text, TerminalText::escapeOf);
  }

  /** As {@link #escape}, but keeps line feeds and tabs. */
  public static String escapeWithinLines(String text) {
    return replaceUnsafe(
        text,
        unsafe -> unsafe == '\n' || unsafe == '\t' ? Character.toString(unsafe) : escapeOf(unsafe));
  }

  private static String replaceUnsafe(String text, IntFunction<String> replacement) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      if (isUnsafe(codePoint)) {
        safe.append(replacement.apply(codePoint));
      } else {
        safe.appendCodePoint(codePoint);
      }
      i += Character.charCount(codePoint);
    }
    return safe.toString();
  }

  private static boolean isUnsafe(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR,
          Character.SURROGATE ->
          true;
      default -> false;
    };
  }

  private static String escapeOf(int codePoint) {
    StringBuilder escape = new StringBuilder();
    for (char unit : Character.toChars(codePoint)) {
      escape.append("\\u").append(HexFormat.of().toHexDigits(unit));
    }
    return escape.toString();
  }
}
