package io.nodekeel.simulator.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.io.CharStreams;
import io.nodekeel.simulator.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.text.Normalizer;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads a text file in UTF-8, or in the encoding of its byte-order mark. */
public final class TextFile {
  private static final int MAX_MIB = 64;

  /** Room for a line for each pod of the largest workload, and for blank ones between them. */
  private static final int MAX_LINES = 4_000_000;

  private TextFile() {}

  public static String read(Path file) {
    String text;
    try (InputStream in = Files.newInputStream(file)) {
      text = decode(file, in.readNBytes((MAX_MIB << 20) + 1));
    } catch (NoSuchFileException e) {
      throw new InputException(file + ": there is no such file", e);
    } catch (AccessDeniedException e) {
      throw new InputException(file + ": permission to read it is denied", e);
    } catch (IOException e) {
      throw new InputException(file + ": cannot be read: " + e.getMessage(), e);
    }
    if (text.indexOf('\0') >= 0) {
      throw notText(file, text, '\0');
    } else if (text.lines().skip(MAX_LINES).findAny().isPresent()) {
      throw new InputException(file + ": the file has more than " + MAX_LINES + " lines");
    }
    // Some exports end with Ctrl-Z, and an accented name must match across files, whichever system
    // composed it.
    return Normalizer.normalize(
        CharMatcher.is('\u001a').trimTrailingFrom(text), Normalizer.Form.NFC);
  }

  private static String decode(Path file, byte[] bytes) throws IOException {
    if (bytes.length > MAX_MIB << 20) {
      throw new InputException(file + ": the file is larger than " + MAX_MIB + " MiB");
    }
    try {
      return CharStreams.toString(new YamlUnicodeReader(new ByteArrayInputStream(bytes)));
    } catch (CharacterCodingException e) {
      throw notText(file, new String(bytes, UTF_8), '\uFFFD');
    }
  }

  private static InputException notText(Path file, String text, char culprit) {
    String before = text.substring(0, Math.max(0, text.indexOf(culprit)));
    return new InputException(
        file
            + ":"
            + (CharMatcher.is('\n').countIn(before) + 1)
            + ":"
            + (before.length() - before.lastIndexOf('\n'))
            + ": this is not UTF-8 text; save the file as CSV in UTF-8");
  }
}
