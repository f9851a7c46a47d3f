package io.nodekeel.engine;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Reads settings from a JSON or YAML file. Nested keys and dotted keys mean the same. */
public final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_DEPTH = 32;
  private static final int MAX_VALUES = 20_000;

  private final Path file;
  private final Settings.Builder settings = Settings.builder();
  private int visited;

  private SettingsFile(Path file) {
    this.file = file;
  }

  /**
   * Reads a file of at most 1 MiB, in UTF-8 or, with a byte-order mark, UTF-16.
   *
   * @throws ConfigException naming the file, line, column and cause, but quoting no value
   */
  public static Settings read(Path file) {
    SettingsFile reader = new SettingsFile(file);
    reader
        .parse(reader.text())
        .filter(root -> !isNull(root))
        .ifPresent(root -> reader.flatten("", root, 0));
    return reader.settings.build();
  }

  private String text() {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ConfigException(file + ": a settings file may be 1 MiB at most");
      }
      StringWriter text = new StringWriter();
      new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      // JSON may be indented with tabs and YAML may not. In JSON a tab is never part of a value.
      return text.toString().stripLeading().startsWith("{")
          ? text.toString().replace('\t', ' ')
          : text.toString();
    } catch (NoSuchFileException e) {
      throw new ConfigException(file + ": there is no such file", e);
    } catch (CharacterCodingException e) {
      throw new ConfigException(file + ": the file is not UTF-8 text; save it as UTF-8", e);
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e, e);
    }
  }

  /** The parser's exception is not passed on as a cause, since its message quotes the file. */
  private Optional<Node> parse(String text) {
    LoadSettings options = LoadSettings.builder().setSchema(new CoreSchema()).build();
    try {
      checkNesting(new Parse(options).parseString(text));
      return new Compose(options).composeString(text);
    } catch (MarkedYamlEngineException e) {
      throw new ConfigException(
          place(e.getProblemMark())
              + ": not valid JSON or YAML: "
              + withoutQuotation(e.getProblem()));
    } catch (ReaderException e) {
      String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
      throw new ConfigException(
          String.format(
              Locale.ROOT,
              "%s:%d:%d: the character U+%04X is not allowed",
              file,
              CharMatcher.is('\n').countIn(before) + 1,
              before.length() - before.lastIndexOf('\n'),
              e.getCodePoint()));
    } catch (YamlEngineException e) {
      throw new ConfigException(
          file
              + ": not valid JSON or YAML: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  private static String withoutQuotation(String problem) {
    if (problem.startsWith("found character")) {
      return "this character cannot start a key or value; indent with spaces, and quote values that start with a symbol";
    }
    return problem.replaceFirst("(found undefined (alias|tag handle)).*", "$1");
  }

  /** The composer recurses, and never ends a merge of a mapping into itself, so this goes first. */
  private void checkNesting(Iterable<Event> events) {
    Deque<Optional<Anchor>> open = new ArrayDeque<>();
    for (Event event : events) {
      if (event instanceof CollectionStartEvent start) {
        open.push(start.getAnchor());
      } else if (event instanceof CollectionEndEvent) {
        open.pop();
      } else if (event instanceof AliasEvent alias
          && open.contains(Optional.of(alias.getAlias()))) {
        throw new ConfigException(
            place(event.getStartMark()) + ": this alias names a value that contains it");
      }
      if (open.size() > MAX_DEPTH) {
        throw new ConfigException(
            place(event.getStartMark()) + ": nested more than " + MAX_DEPTH + " deep");
      }
    }
  }

  private void flatten(String prefix, Node node, int depth) {
    if (!(node instanceof MappingNode mapping)) {
      throw problem(node, "expected keys with values, such as 'policy: default'");
    }
    for (NodeTuple entry : mapping.getValue()) {
      if (depth > MAX_DEPTH || ++visited > MAX_VALUES) {
        throw problem(
            node,
            "more than " + MAX_VALUES + " values or " + MAX_DEPTH + " levels, counting aliases");
      }
      String key = prefix + scalar(entry.getKeyNode());
      Node value = entry.getValueNode();
      String origin = place(entry.getKeyNode().getStartMark());
      if (value instanceof MappingNode) {
        flatten(key + ".", value, depth + 1);
      } else if (value instanceof SequenceNode list) {
        settings.put(key, list.getValue().stream().map(this::scalar).collect(joining(",")), origin);
      } else if (isNull(value)) {
        throw problem(entry.getKeyNode(), "setting '" + key + "' has no value");
      } else {
        settings.put(key, scalar(value), origin);
      }
    }
  }

  private String scalar(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw problem(node, "expected a plain value");
  }

  private static boolean isNull(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  private ConfigException problem(Node node, String cause) {
    return new ConfigException(place(node.getStartMark()) + ": " + cause);
  }

  private String place(Optional<Mark> mark) {
    return file + mark.map(at -> ":" + (at.getLine() + 1) + ":" + (at.getColumn() + 1)).orElse("");
  }
}
