package io.nodekeel.kubernetes.internal;

import com.google.common.base.Ascii;
import io.nodekeel.api.internal.TerminalText;
import io.nodekeel.api.policy.Reason;

/** Sentences quote what users wrote, which must stay one line of text wherever it is shown. */
public final class PlainText {
  private static final int LONGEST = 1000;

  private PlainText() {}

  /** One short line. */
  public static String of(String text) {
    return oneLine(Ascii.truncate(text, LONGEST, "..."));
  }

  /** A policy's reason is worded by its own code, which may fail. */
  public static String of(Reason reason) {
    try {
      return of(reason.message());
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      return "The policy failed to word its reason: " + e.getClass().getName() + ".";
    }
  }

  /** Blanks whatever could end a line, steer a terminal, reverse the text or break its encoding. */
  public static String oneLine(String text) {
    return TerminalText.blank(text);
  }
}
