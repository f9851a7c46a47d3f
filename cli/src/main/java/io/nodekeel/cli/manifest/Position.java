package io.nodekeel.cli.manifest;

/** A place in a file. Both numbers start at 1. */
public record Position(int line, int column) {
  /** Where a character first stands in a text; the start, if it is not there. */
  static Position ofFirst(int character, String text) {
    int end = text.indexOf(character);
    int line = 1;
    int column = 1;
    for (int i = 0; i < end; i++) {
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
