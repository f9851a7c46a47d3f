package io.nodekeel.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import com.google.common.io.CharSource;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * A file's text, and the faults in it that a parser's message does not name. A dump can be larger
 * than the heap, so the text is made into one string only to explain a fault or to mend a rare
 * character.
 */
final class ManifestText {
  private static final int PIECE = 1 << 16;
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final CharSource characters;
  private final boolean hasTabs;

  /** Takes UTF-8, or the encoding of a byte-order mark, as Windows PowerShell writes it. */
  private ManifestText(ByteSource bytes) throws IOException, BadInputException {
    CharSource decoded =
        new CharSource() {
          @Override
          public Reader openStream() throws IOException {
            return new YamlUnicodeReader(bytes.openStream());
          }
        };
    boolean tabs = false;
    boolean marks = false;
    boolean zeros = false;
    try (Reader reader = decoded.openStream()) {
      char[] buffer = new char[PIECE];
      for (int length = reader.read(buffer); length >= 0; length = reader.read(buffer)) {
        String piece = new String(buffer, 0, length);
        tabs |= piece.indexOf('\t') >= 0;
        marks |= piece.indexOf(BYTE_ORDER_MARK) >= 0;
        zeros |= piece.indexOf('\0') >= 0;
      }
    } catch (CharacterCodingException e) {
      throw notText(new String(bytes.read(), UTF_8), '\uFFFD');
    }
    if (zeros) {
      throw notText(decoded.read(), '\0');
    }
    hasTabs = tabs;
    // Files that were joined with cat each start with a byte-order mark.
    characters =
        marks ? CharSource.wrap(decoded.read().replace("\n" + BYTE_ORDER_MARK, "\n")) : decoded;
  }

  /** A regular file is read again when needed, and takes no memory. */
  static ManifestText read(Path file, int maxMebibytes) throws IOException, BadInputException {
    if (Files.isRegularFile(file)) {
      checkSize(Files.size(file), maxMebibytes);
      return new ManifestText(MoreFiles.asByteSource(file));
    }
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, maxMebibytes);
    }
  }

  /** Keeps the bytes in pieces, because a growing buffer would need twice the heap. */
  static ManifestText read(InputStream in, int maxMebibytes) throws IOException, BadInputException {
    List<ByteSource> pieces = new ArrayList<>();
    long size = 0;
    for (byte[] piece = in.readNBytes(PIECE); piece.length > 0; piece = in.readNBytes(PIECE)) {
      size += piece.length;
      checkSize(size, maxMebibytes);
      pieces.add(ByteSource.wrap(piece));
    }
    return new ManifestText(ByteSource.concat(pieces));
  }

  Reader open() throws IOException {
    return characters.openStream();
  }

  String whole() throws IOException {
    return characters.read();
  }

  boolean hasTabs() {
    return hasTabs;
  }

  boolean startsWithBracket() throws IOException {
    try (Reader reader = characters.openBufferedStream()) {
      int first;
      do {
        first = reader.read();
      } while (Character.isWhitespace(first));
      return first == '{' || first == '[';
    }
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

  private static void checkSize(long bytes, int maxMebibytes) throws BadInputException {
    if (bytes > (long) maxMebibytes << 20) {
      throw new BadInputException(null, "the file is larger than " + maxMebibytes + " MiB");
    }
  }

  private static BadInputException notText(String text, char culprit) {
    return new BadInputException(
        Position.ofFirst(culprit, text), "this is not UTF-8 text; save the file as UTF-8");
  }
}
