package io.nodekeel.kubernetes.internal.report;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;

/**
 * Sentences quote what users wrote, which must stay one short line of text wherever it is shown.
 */
final class PlainText {
  private static final int LONGEST = 1000;

  private PlainText() {}

  static String of(String text) {
    return Ascii.truncate(CharMatcher.javaIsoControl().replaceFrom(text, ' '), LONGEST, "...");
  }
}
