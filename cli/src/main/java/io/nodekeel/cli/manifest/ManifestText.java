package io.nodekeel.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** A file's text, and the faults in it that a parser's message does not name. */
final class ManifestText {
  private ManifestText() {}

  /** Reads UTF-8, or the encoding of a byte-order mark, as Windows PowerShell writes it. */
  static String read(InputStream in, int maxMebibytes) throws IOException, BadInputException {
    int maxBytes = maxMebibytes << 20;
    byte[] bytes = in.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw new BadInputException(null, "the file is larger than " + maxMebibytes + " MiB");
    }
    // Read in pieces, because a growing buffer would need up to twice the heap for a large dump.
    List<String> pieces = new ArrayList<>();
    try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
      char[] piece = new char[1 << 16];
      for (int length = reader.read(piece); length >= 0; length = reader.read(piece)) {
        pieces.add(new String(piece, 0, length));
      }
    } catch (CharacterCodingException e) {
      throw notText(new String(bytes, UTF_8), '\uFFFD');
    }
    String text = String.join("", pieces);
    if (text.indexOf('\0') >= 0) {
      throw notText(text, '\0');
    }
    // Files that were joined with cat each start with a byte-order mark.
    return text.replace("\n\uFEFF", "\n");
  }

  /** Names a common paste error, such as a no-break space, on this line or the one before. */
  static Optional<String> pitfallNear(String text, Position position) {
    int line = Math.max(0, position.line());
    for (String near : text.lines().limit(line).skip(Math.max(0, line - 2)).toList()) {
      String start = near.stripLeading();
      if (start.startsWith("//")) {
        return Optional.of("neither YAML nor JSON has // comments");
      } else if (start.startsWith("```")) {
        return Optional.of("delete the lines of ``` around the manifest");
      } else if (start.startsWith("\u00A0") || near.contains(":\u00A0")) {
        return Optional.of("this line or the last has a no-break space; type a plain one");
      }
    }
    return Optional.empty();
  }

  private static BadInputException notText(String text, char culprit) {
    return new BadInputException(
        Position.ofFirst(culprit, text), "this is not UTF-8 text; save the file as UTF-8");
  }
}
