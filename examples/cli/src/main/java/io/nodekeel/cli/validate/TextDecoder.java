package io.nodekeel.cli.validate;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.regex.Pattern;

/** Decodes a file as UTF-8, or as the UTF-16 that Windows PowerShell writes. */
final class TextDecoder {
  private static final Pattern BYTE_ORDER_MARKS = Pattern.compile("(?m)^\uFEFF");

  private TextDecoder() {}

  static String decode(byte[] bytes) throws BadInputException {
    Charset charset = charsetOf(bytes);
    CharBuffer text = CharBuffer.allocate(bytes.length);
    if (charset.newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError()) {
      throw new BadInputException(
          Position.after(text.flip()), "this is not " + charset + " text; save the file as UTF-8");
    }
    // Files that were joined with cat have a mark each.
    return BYTE_ORDER_MARKS.matcher(text.flip()).replaceAll("");
  }

  /** Without a mark, a manifest's first character is ASCII, and its zero byte gives UTF-16 away. */
  private static Charset charsetOf(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    }
    if ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) || bytes[1] == 0) {
      return UTF_16LE;
    }
    return (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) || bytes[0] == 0 ? UTF_16BE : UTF_8;
  }
}
