package io.nodekeel.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.regex.Pattern;

/** Decodes a file as UTF-8, or as the UTF-16 that Windows PowerShell writes. */
final class TextDecoder {
  private static final Pattern BYTE_ORDER_MARKS = Pattern.compile("(?m)^\uFEFF");

  private TextDecoder() {}

  static String decode(byte[] bytes) throws BadInputException {
    Charset charset = charsetOf(bytes);
    // A dump is large, so it is checked apart from its decoding, which needs no second copy.
    CharsetDecoder decoder = charset.newDecoder();
    ByteBuffer unchecked = ByteBuffer.wrap(bytes);
    CharBuffer scratch = CharBuffer.allocate(1 << 13);
    CoderResult result;
    do {
      result = decoder.decode(unchecked, scratch.clear(), true);
    } while (result.isOverflow());
    String text = new String(bytes, 0, unchecked.position(), charset);
    if (result.isError()) {
      throw new BadInputException(
          Position.after(text), "this is not " + charset + " text; save the file as UTF-8");
    }
    // Files that were joined with cat have a mark each.
    return BYTE_ORDER_MARKS.matcher(text).replaceAll("");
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
