package io.nodekeel.engine.internal.config;

import com.google.common.base.CharMatcher;
import io.nodekeel.api.config.ConfigException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * Parses the text of a settings file in bounded time and memory. The parser's exceptions are not
 * passed on, since they quote the file, which may hold secrets.
 */
public final class SettingsYaml {
  public static final int MAX_DEPTH = 32;

  /** In characters, with aliases expanded. */
  private static final int MAX_EXPANDED = 4 << 20;

  /** The parser refuses a tab between or after values, which YAML allows. */
  private static final Pattern SEPARATING_BLANKS =
      Pattern.compile("(?m)(?<=[:,-])[ \\t]++|(?<![ \\t])[ \\t]++(?=#|$)");

  /** A collection that is still being parsed, and the expanded length at its start. */
  private record Open(Optional<Anchor> anchor, long start) {}

  private final String file;
  private final Deque<Open> open = new ArrayDeque<>();
  private final Map<Anchor, Long> anchoredLengths = new HashMap<>();
  private long expanded;

  public SettingsYaml(String file) {
    this.file = file;
  }

  /** The one document; empty if there is none. */
  public Optional<Node> parse(String original) {
    String text = withSpacesForTabs(original);
    LoadSettings options =
        LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setMaxAliasesForCollections(Integer.MAX_VALUE)
            .setBufferSize(text.length() + 1)
            .build();
    try {
      // The composer recurses, and never ends a merge of a mapping into itself.
      // The library's shortcuts for these are in a package that its module does not export.
      parser(options, text).forEachRemaining(this::checkBounds);
      return new Composer(options, parser(options, withTabsInValues(options, text, original)))
          .getSingleNode();
    } catch (MarkedYamlEngineException e) {
      throw problem(
          e.getProblemMark(),
          "not valid JSON or YAML: "
              + e.getProblemMark()
                  .flatMap(mark -> pitfallNear(text, mark.getLine()))
                  .orElse(withoutQuotation(e.getProblem())));
    } catch (ReaderException e) {
      String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
      throw new ConfigException(
          String.format(
              Locale.ROOT,
              "%s:%d:%d: the character U+%04X is not allowed; save the file as plain UTF-8 text",
              file,
              CharMatcher.is('\n').countIn(before) + 1,
              before.length() - before.lastIndexOf('\n'),
              e.getCodePoint()));
    } catch (NumberFormatException e) {
      throw problem(
          Optional.empty(),
          "not valid JSON or YAML: a number in an escape or directive is too large");
    } catch (YamlEngineException e) {
      throw problem(
          Optional.empty(),
          "not valid JSON or YAML: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  /** Such as {@code nodekeel.yaml:3:5}. */
  public String place(Optional<Mark> mark) {
    return file + mark.map(at -> ":" + (at.getLine() + 1) + ":" + (at.getColumn() + 1)).orElse("");
  }

  public ConfigException problem(Optional<Mark> mark, String cause) {
    return new ConfigException(place(mark) + ": " + cause);
  }

  private static String withSpacesForTabs(String text) {
    // JSON may also be indented with tabs.
    return text.stripLeading().startsWith("{")
        ? text.replace('\t', ' ')
        : SEPARATING_BLANKS.matcher(text).replaceAll(blanks -> blanks.group().replace('\t', ' '));
  }

  /** Only the parser can tell which of the replaced tabs were part of a quoted or block value. */
  private static String withTabsInValues(LoadSettings options, String text, String original) {
    if (text.equals(original)) {
      return text;
    }
    int[] typed = original.codePoints().toArray();
    int[] mended = text.codePoints().toArray();
    for (Parser events = parser(options, text); events.hasNext(); ) {
      if (events.next() instanceof ScalarEvent scalar && !scalar.isPlain()) {
        int start = scalar.getStartMark().orElseThrow().getIndex();
        int end = scalar.getEndMark().orElseThrow().getIndex();
        // A block starts on the line after its | or >.
        while ((scalar.isLiteral() || scalar.isFolded()) && start < end && typed[start] != '\n') {
          start++;
        }
        System.arraycopy(typed, start, mended, start, end - start);
      }
    }
    return new String(mended, 0, mended.length);
  }

  private void checkBounds(Event event) {
    if (event instanceof ScalarEvent scalar) {
      checkTag(event, scalar.getTag());
      long length = scalar.getValue().length() + 1L;
      scalar.getAnchor().ifPresent(anchor -> anchoredLengths.put(anchor, length));
      expanded += length;
    } else if (event instanceof CollectionStartEvent start) {
      checkTag(event, start.getTag());
      open.push(new Open(start.getAnchor(), expanded++));
    } else if (event instanceof CollectionEndEvent) {
      Open ended = open.pop();
      // Keep the larger length, since a nested value may have redefined the anchor.
      ended
          .anchor()
          .ifPresent(it -> anchoredLengths.merge(it, expanded - ended.start(), Math::max));
    } else if (event instanceof AliasEvent alias) {
      if (open.stream().anyMatch(it -> it.anchor().equals(Optional.of(alias.getAlias())))) {
        throw problem(event.getStartMark(), "this alias names a value that contains it");
      }
      expanded += anchoredLengths.getOrDefault(alias.getAlias(), 0L);
    }
    if (open.size() > MAX_DEPTH) {
      throw problem(event.getStartMark(), "nested more than " + MAX_DEPTH + " deep");
    } else if (expanded > MAX_EXPANDED) {
      throw problem(event.getStartMark(), "more than 4 MiB of text, counting aliases");
    }
  }

  /** Other tools run {@code !env NAME} or {@code !include FILE}; here the value would be NAME. */
  private void checkTag(Event event, Optional<String> tag) {
    if (tag.filter(name -> !name.startsWith(Tag.PREFIX) || name.endsWith(":binary")).isPresent()) {
      throw problem(
          event.getStartMark(), "tags are not supported; quote a value that starts with !");
    }
  }

  /**
   * Looks for common mistakes that the parser reports up to two lines late and with an unhelpful
   * message.
   */
  private static Optional<String> pitfallNear(String text, int line) {
    for (String near : text.lines().limit(line + 1L).skip(Math.max(0, line - 2)).toList()) {
      if (near.stripLeading().startsWith("//")) {
        return Optional.of("a comment starts with #, not //");
      } else if (near.contains(":\u00A0") || near.stripLeading().startsWith("\u00A0")) {
        return Optional.of(
            "there is a no-break space on or just above this line; type a plain one");
      }
    }
    return Optional.empty();
  }

  private static String withoutQuotation(String problem) {
    if (problem.startsWith("found character")) {
      return "this character cannot start a key or value; indent with spaces, and quote values that start with a symbol";
    }
    return problem.replaceFirst(
        "(?s)(found undefined (alias|tag handle)|hexadecimal numbers|escape character).*", "$1");
  }

  private static Parser parser(LoadSettings options, String text) {
    return new ParserImpl(options, new StreamReader(options, text));
  }
}
