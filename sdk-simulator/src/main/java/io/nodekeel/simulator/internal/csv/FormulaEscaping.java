package io.nodekeel.simulator.internal.csv;

import java.util.regex.Pattern;

/**
 * Keeps a spreadsheet from running a cell, with a leading apostrophe. Text that looks guarded
 * already gets one more, so that reading is the exact inverse of writing.
 */
final class FormulaEscaping {
  /** Some spreadsheets skip blanks, and some take the full-width signs too. */
  private static final Pattern START = Pattern.compile("['\\h\\v]*+[-+=@\uFF0B\uFF0D\uFF1D\uFF20]");

  private FormulaEscaping() {}

  static String guard(String text) {
    return START.matcher(text).lookingAt() ? "'" + text : text;
  }

  static String unguard(String cell) {
    return cell.startsWith("'") && START.matcher(cell).lookingAt() ? cell.substring(1) : cell;
  }
}
