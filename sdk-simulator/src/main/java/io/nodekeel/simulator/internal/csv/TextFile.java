package io.nodekeel.simulator.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.Locale;

/** Reads a text file in UTF-8 or, with a byte-order mark, UTF-16. */
final class TextFile {
  private static final int MAX_MIB = 64;

  private TextFile() {}

  static String read(Path file) {
    byte[] bytes = bytes(file);
    boolean utf16 =
        bytes.length >= 2
            && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
    CharBuffer text = CharBuffer.allocate(bytes.length);
    boolean malformed =
        (utf16 ? UTF_16 : UTF_8).newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError();
    String decoded = text.flip().toString();
    int bad =
        decoded.indexOf('\0') >= 0 ? decoded.indexOf('\0') : malformed ? decoded.length() : -1;
    if (bad >= 0) {
      String before = decoded.substring(0, bad);
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%s:%d:%d: this is not UTF-8 text; save the file as CSV in UTF-8",
              file,
              CharMatcher.is('\n').countIn(before) + 1,
              bad - before.lastIndexOf('\n')));
    }
    // Some exports end with Ctrl-Z.
    String trimmed =
        CharMatcher.is('\u001a')
            .trimTrailingFrom(CharMatcher.is('\uFEFF').trimLeadingFrom(decoded));
    // An accented name must match across files, whichever system composed it.
    return Normalizer.normalize(trimmed, Normalizer.Form.NFC);
  }

  private static byte[] bytes(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes((MAX_MIB << 20) + 1);
      if (bytes.length > MAX_MIB << 20) {
        throw new InputException(file + ": the file is larger than " + MAX_MIB + " MiB; split it");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new InputException(file + ": there is no such file");
    } catch (AccessDeniedException e) {
      throw new InputException(file + ": permission to read it is denied");
    } catch (IOException e) {
      throw new InputException(file + ": cannot be read: " + e.getMessage());
    }
  }
}
