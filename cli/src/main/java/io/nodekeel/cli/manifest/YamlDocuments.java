package io.nodekeel.cli.manifest;

import static com.google.common.base.Strings.isNullOrEmpty;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.ScannerException;
import org.yaml.snakeyaml.scanner.ScannerImpl;

/**
 * Parses a stream of documents in YAML 1.1, which is what kubectl reads and writes: unlike in YAML
 * 1.2, {@code no} is a boolean and U+2028 ends a line. It works from the parser's events, so that
 * it can bound depth and expansion, and need not hold all items of a List.
 */
final class YamlDocuments {
  /** How many values all aliases of a file may stand for together. */
  static final long MAX_ALIASED_VALUES = 1_000_000;

  private static final String MERGE_KEY = "<<";

  /** More than the API server stores for a whole object. */
  private static final int LONGEST_WORD = 2 << 20;

  static {
    // kubectl and JSON have this escape, and the library leaves it out.
    ScannerImpl.ESCAPE_REPLACEMENTS.put('/', "/");
  }

  private final Parser events;
  private final ManifestReader reader;
  private final ScalarConstructor scalars = new ScalarConstructor();
  private final Map<String, Node> anchors = new HashMap<>();
  private long aliasedValues;

  /** Whether the items of a List are being read, and its kind has yet to come. */
  private boolean awaitsKind;

  private YamlDocuments(Parser events, ManifestReader reader) {
    this.reader = reader;
    this.events = events;
  }

  static void parse(ManifestText text, ManifestReader reader)
      throws IOException, BadInputException {
    try (Reader in =
        text.hasTabs() ? new StringReader(withoutInnerTabs(text.whole())) : text.open()) {
      parse(new BoundedLookahead(in), text, reader);
    }
  }

  private static void parse(StreamReader characters, ManifestText text, ManifestReader reader)
      throws IOException, BadInputException {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);

    YamlDocuments documents = new YamlDocuments(new ParserImpl(characters, options), reader);
    try {
      documents.readAll();
    } catch (MarkedYAMLException e) {
      Position position = positionOf(e.getProblemMark());
      // The scanner has run out of text within a key or a quoted value.
      if (documents.awaitsKind && characters.peek() == 0) {
        throw TruncatedLists.cutShort(position);
      }
      throw new BadInputException(position, "not valid YAML: " + causeOf(e));
    } catch (ReaderException e) {
      throw new BadInputException(
          Position.ofFirst(e.getCodePoint(), text.whole()),
          "not valid YAML: the character U+%04X is not allowed".formatted(e.getCodePoint()));
    } catch (NumberFormatException e) {
      throw new BadInputException(
          null, "not valid YAML: a number in an escape or directive is too large");
    } catch (YAMLException e) {
      throw new BadInputException(null, "not valid YAML: " + e.getMessage());
    }
  }

  /**
   * Replaces tabs between or after values with spaces: kubectl allows them, but the parser does
   * not. No rule that we check treats a tab within a value differently from a space.
   */
  private static String withoutInnerTabs(String text) {

    char[] characters = text.toCharArray();
    boolean inIndentation = true;
    for (int i = 0; i < characters.length; i++) {
      char character = characters[i];
      if (character == '\t' && !inIndentation) {
        characters[i] = ' ';
      }
      inIndentation =
          character == '\n' || (inIndentation && (character == ' ' || character == '\t'));
    }
    return new String(characters);
  }

  private void readAll() throws BadInputException {
    while (!events.checkEvent(Event.ID.StreamEnd)) {
      if (events.getEvent() instanceof NodeEvent start) {
        Node document = read(start, 0, false);
        // Only a block mapping can be truncated unnoticed; a flow mapping would lack its brace.
        if (start instanceof MappingStartEvent mapping
            && !mapping.isFlow()
            && TruncatedLists.endsInItems(document.children())) {
          throw TruncatedLists.cutShort(positionOf(events.peekEvent()));
        }
        reader.document(document);
      }
    }
  }

  private Node read(Event event, int depth, boolean isItems) throws BadInputException {
    Position position = positionOf(event);
    reader.admit(depth, position);
    if (event instanceof AliasEvent alias) {
      Node target = resolve(alias, position);
      Node.checkDepth(depth + target.height(), position);
      return target;
    }
    Node node;
    if (event instanceof ScalarEvent scalar) {
      node = Node.scalar(scalars.valueOf(scalar), position);
    } else if (event instanceof MappingStartEvent) {
      node = Node.mapping(readEntries(depth + 1), position);
    } else {
      node = Node.list(readItems(depth + 1, isItems), position);
    }
    String anchor = ((NodeEvent) event).getAnchor();
    if (anchor != null) {
      anchors.put(anchor, node);
    }
    return node;
  }

  private Node resolve(AliasEvent alias, Position position) throws BadInputException {
    Node target = anchors.get(alias.getAnchor());
    if (target == null) {
      throw new BadInputException(
          position,
          "the alias has no finished anchor before it; put a value that starts with * in quotes");
    }
    aliasedValues += target.size();
    if (aliasedValues > MAX_ALIASED_VALUES) {
      throw new BadInputException(
          position, "aliases expand to more than " + MAX_ALIASED_VALUES + " values");
    }
    return target;
  }

  private Map<String, Node> readEntries(int depth) throws BadInputException {
    Map<String, Node> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (Event event = events.getEvent();
        !(event instanceof CollectionEndEvent);
        event = events.getEvent()) {
      Object key = read(event, depth, false).value();
      if (key instanceof Map<?, ?> || key instanceof List<?>) {
        throw new BadInputException(
            positionOf(event),
            "a key must be a plain value; if this is a template, render it first");
      }
      if (event instanceof ScalarEvent scalar
          && scalar.isPlain()
          && scalar.getValue().startsWith("\u00A0")) {
        // Otherwise the field would be reported as an unknown field of the level above.
        throw new BadInputException(positionOf(event), "the key is not indented with spaces");
      }
      if (depth == 1) {
        awaitsKind =
            "items".equals(key)
                && entries.containsKey("apiVersion")
                && !entries.containsKey("kind");
      }
      Node value = read(events.getEvent(), depth, depth == 1 && "items".equals(key));
      if (event instanceof ScalarEvent scalar && scalar.isPlain() && MERGE_KEY.equals(key)) {
        merged.addAll(
            value.value() instanceof List<?> ? value.children().values() : List.of(value));
      } else {
        Node.putEntry(entries, String.valueOf(key), positionOf(event), value);
      }
    }
    for (Node source : merged) {
      if (!(source.value() instanceof Map<?, ?>)) {
        throw new BadInputException(source.position(), "only a mapping can be merged with <<");
      }
      source.children().forEach((key, value) -> entries.putIfAbsent(key.toString(), value));
    }
    return entries;
  }

  private List<Node> readItems(int depth, boolean isItems) throws BadInputException {
    List<Node> items = new ArrayList<>();
    for (Event event = events.getEvent();
        !(event instanceof CollectionEndEvent);
        event = events.getEvent()) {
      Node item = read(event, depth, false);
      if (!isItems || !reader.tookItem(item)) {
        items.add(item);
      }
    }
    return items;
  }

  private static String causeOf(MarkedYAMLException e) {
    return isNullOrEmpty(e.getContext()) || e.getContextMark() == null
        ? e.getProblem()
        : "%s (%s that starts on line %s)"
            .formatted(e.getProblem(), e.getContext(), positionOf(e.getContextMark()).line());
  }

  private static Position positionOf(Event event) {
    return positionOf(event.getStartMark());
  }

  private static Position positionOf(Mark mark) {
    return new Position(mark.getLine() + 1, mark.getColumn() + 1);
  }

  /** The library copies all that it has looked ahead at with each refill, which is quadratic. */
  private static final class BoundedLookahead extends StreamReader {
    BoundedLookahead(Reader text) {
      super(text);
    }

    @Override
    public int peek(int index) {
      if (index > LONGEST_WORD) {
        throw new ScannerException(null, null, "a word or line is longer than 2 MiB", getMark());
      }
      return super.peek(index);
    }
  }
}
