package io.nodekeel.simulator.internal.report;

import com.google.common.html.HtmlEscapers;

/** Writes markup that is also well-formed XML. All text and attribute values are escaped. */
final class Html {
  private final StringBuilder out = new StringBuilder();

  /**
   * Writes an element around what {@code content} writes.
   *
   * @param attributes names and values in turn
   */
  Html element(String tag, Runnable content, String... attributes) {
    start(tag, attributes).append('>');
    content.run();
    out.append("</").append(tag).append('>');
    return this;
  }

  Html element(String tag, String text, String... attributes) {
    return element(tag, () -> text(text), attributes);
  }

  /** An element that can have no content, such as {@code meta} or SVG's {@code path}. */
  Html empty(String tag, String... attributes) {
    start(tag, attributes).append("/>");
    return this;
  }

  Html text(String text) {
    out.append(escape(text));
    return this;
  }

  /** Only for text of our own. */
  Html verbatim(String markup) {
    out.append(markup);
    return this;
  }

  @Override
  public String toString() {
    return out.toString();
  }

  private StringBuilder start(String tag, String... attributes) {
    out.append('<').append(tag);
    for (int i = 0; i < attributes.length; i += 2) {
      out.append(' ').append(attributes[i]).append("=\"");
      out.append(escape(attributes[i + 1])).append('"');
    }
    return out;
  }

  private static String escape(String text) {
    StringBuilder shown = new StringBuilder();
    text.codePoints().forEach(point -> shown.appendCodePoint(isShown(point) ? point : '\ufffd'));
    return HtmlEscapers.htmlEscaper().escape(shown.toString());
  }

  /** False for characters that XML cannot encode, or that reverse the text after them. */
  private static boolean isShown(int point) {
    return !Character.isISOControl(point)
        && Character.getType(point) != Character.SURROGATE
        && (point < 0x202a || point > 0x202e)
        && (point < 0x2066 || point > 0x2069)
        && point != 0xfffe
        && point != 0xffff;
  }
}
