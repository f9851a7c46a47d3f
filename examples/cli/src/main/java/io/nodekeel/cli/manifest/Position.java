package io.nodekeel.cli.manifest;

/** A place in a file. Both numbers start at 1. */
public record Position(int line, int column) {
  /** The place that follows some text. */
  static Position after(CharSequence text) {
    int line = 1;
    int column = 1;
    for (int i = 0; i < text.length(); i++) {
      boolean endsLine = text.charAt(i) == '\n';
      line += endsLine ? 1 : 0;
      column = endsLine ? 1 : column + 1;
    }
    return new Position(line, column);
  }

  @Override
  public String toString() {
    return line + ":" + column;
  }
}
