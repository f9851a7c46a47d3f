package io.nodekeel.cli.manifest;

import static com.google.common.base.Strings.isNullOrEmpty;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Parses a stream of YAML documents, with anchors and merge keys. It works from the parser's
 * events, so that it can bound depth and expansion.
 */
final class YamlDocuments {
  /** How many values all aliases of a file may stand for together. */
  static final long MAX_ALIASED_VALUES = 1_000_000;

  private static final String MERGE_KEY = "<<";
  private static final String CORE_TAG = "tag:yaml.org,2002:";

  private final Iterator<Event> events;
  private final ManifestReader reader;
  private final Map<String, Node> anchors = new HashMap<>();
  private long aliasedValues;

  private YamlDocuments(Iterator<Event> events, ManifestReader reader) {
    this.reader = reader;
    this.events = events;
  }

  static void parse(String text, ManifestReader reader) throws BadInputException {
    // The scanner copies its window at each refill, so a small one is quadratic in a long line.
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setBufferSize(
                Math.max(1024, text.lines().mapToInt(String::length).max().orElse(0) + 1))
            .build();
    try {
      new YamlDocuments(new Parse(settings).parseString(withoutInnerTabs(text)).iterator(), reader)
          .readAll();
    } catch (MarkedYamlEngineException e) {
      throw new BadInputException(
          e.getProblemMark().map(YamlDocuments::positionOf).orElse(null),
          "not valid YAML: " + causeOf(e));
    } catch (ReaderException e) {
      throw new BadInputException(
          Position.ofFirst(e.getCodePoint(), text),
          "not valid YAML: the character U+%04X is not allowed".formatted(e.getCodePoint()));
    } catch (NumberFormatException e) {
      throw new BadInputException(
          null, "not valid YAML: a number in an escape or directive is too large");
    } catch (YamlEngineException e) {
      throw new BadInputException(null, "not valid YAML: " + e.getMessage());
    }
  }

  /**
   * The parser refuses a tab between or after values, which kubectl allows. No rule tells the two
   * blanks apart within a value.
   */
  private static String withoutInnerTabs(String text) {
    if (text.indexOf('\t') < 0) {
      return text;
    }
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
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent start) {
        reader.document(read(start, 0, false));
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
      node = Node.scalar(valueOf(scalar), position);
    } else if (event instanceof MappingStartEvent) {
      node = Node.mapping(readEntries(depth + 1), position);
    } else {
      node = Node.list(readItems(depth + 1, isItems), position);
    }
    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), node));
    return node;
  }

  private Node resolve(AliasEvent alias, Position position) throws BadInputException {
    Node target = anchors.get(alias.getAlias().getValue());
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
    for (Event event = events.next();
        !(event instanceof CollectionEndEvent);
        event = events.next()) {
      Object key = read(event, depth, false).value();
      if (key instanceof Map<?, ?> || key instanceof List<?>) {
        throw new BadInputException(
            positionOf(event),
            "a key must be a plain value; if this is a template, render it first");
      }
      if (event instanceof ScalarEvent scalar
          && scalar.isPlain()
          && scalar.getValue().startsWith("\u00A0")) {
        // The field would pass for an unknown one of the level above.
        throw new BadInputException(positionOf(event), "the key is not indented with spaces");
      }
      Node value = read(events.next(), depth, depth == 1 && "items".equals(key));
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
    for (Event event = events.next();
        !(event instanceof CollectionEndEvent);
        event = events.next()) {
      Node item = read(event, depth, false);
      if (!isItems || !reader.tookItem(item)) {
        items.add(item);
      }
    }
    return items;
  }

  private static @Nullable Object valueOf(ScalarEvent scalar) {
    boolean isTyped =
        scalar
            .getTag()
            .map(
                tag ->
                    Stream.of("int", "float", "bool", "null")
                        .anyMatch(type -> tag.equals(CORE_TAG + type)))
            .orElse(scalar.isPlain());
    return isTyped ? YamlScalars.resolve(scalar.getValue()) : scalar.getValue();
  }

  private static String causeOf(MarkedYamlEngineException e) {
    String context =
        isNullOrEmpty(e.getContext())
            ? ""
            : e.getContextMark()
                .map(
                    mark ->
                        " ("
                            + e.getContext()
                            + " that starts on line "
                            + positionOf(mark).line()
                            + ")")
                .orElse("");
    return e.getProblem() + context;
  }

  private static Position positionOf(Event event) {
    return positionOf(event.getStartMark().orElseThrow());
  }

  private static Position positionOf(Mark mark) {
    return new Position(mark.getLine() + 1, mark.getColumn() + 1);
  }
}
