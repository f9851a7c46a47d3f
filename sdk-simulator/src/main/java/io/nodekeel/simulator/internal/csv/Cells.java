package io.nodekeel.simulator.internal.csv;

import com.google.common.base.CharMatcher;

/** Recognizes the blank characters around a cell's text. */
final class Cells {
  /** White space, and the invisible characters that come along when text is pasted. */
  static final CharMatcher BLANK = CharMatcher.whitespace().or(CharMatcher.anyOf("\u200B\uFEFF"));

  private Cells() {}
}
