package io.nodekeel.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.io.CharStreams;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.SettingsYaml;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Reads settings from a JSON or YAML file. Nested keys and dotted keys mean the same, and anchors
 * and merge keys may be used. Thread-safe.
 */
public final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_VALUES = 20_000;
  private static final int MAX_KEY_LENGTH = 512;
  private static final int MAX_VALUE_LENGTH = 1 << 16;

  private final SettingsYaml yaml;
  private final Settings.Builder settings = Settings.builder();
  private int visited;

  private SettingsFile(Path file) {
    yaml = new SettingsYaml(file.toString());
  }

  /**
   * Reads a file of at most 1 MiB, in UTF-8 or, with a byte-order mark, UTF-16. Whether its keys
   * are known and its values suit them is checked where the settings are used.
   *
   * @throws ConfigException if it cannot be read, is malformed, repeats a key or is beyond a limit;
   *     the message names the file, line, column and cause, and quotes nothing that could be a
   *     secret
   */
  public static Settings read(Path file) {
    SettingsFile reader = new SettingsFile(file);
    reader
        .yaml
        .parse(textOf(file))
        .filter(root -> !isNull(root))
        .ifPresent(root -> reader.flatten("", root, 1));
    return reader.settings.build();
  }

  private static String textOf(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return decode(file, in.readNBytes(MAX_BYTES + 1));
    } catch (NoSuchFileException e) {
      throw new ConfigException(file + ": there is no such file", e);
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e, e);
    }
  }

  private static String decode(Path file, byte[] bytes) throws IOException {
    if (bytes.length > MAX_BYTES) {
      throw new ConfigException(file + ": a settings file may be 1 MiB at most");
    }
    try {
      return CharStreams.toString(new YamlUnicodeReader(new ByteArrayInputStream(bytes)));
    } catch (CharacterCodingException e) {
      long line =
          1 + new String(bytes, UTF_8).lines().takeWhile(it -> !it.contains("\uFFFD")).count();
      throw new ConfigException(
          file + ":" + line + ": this is not UTF-8 text; save the file as UTF-8", e);
    }
  }

  private void flatten(String prefix, Node node, int depth) {
    if (!(node instanceof MappingNode mapping)) {
      throw problem(node, "expected keys with values, such as 'policy: default'");
    } else if (depth > SettingsYaml.MAX_DEPTH) {
      throw problem(node, "nested more than " + SettingsYaml.MAX_DEPTH + " deep, counting aliases");
    }
    Map<String, String> origins = new HashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      Node name = entry.getKeyNode();
      String key = key(prefix, name);
      String origin = yaml.place(name.getStartMark());
      // A section that was copied and not renamed would otherwise join the first.
      String earlier = origins.putIfAbsent(key, origin);
      if (earlier != null) {
        throw problem(name, describe(key) + " is already given at " + earlier);
      }
      Node value = entry.getValueNode();
      if (value instanceof MappingNode) {
        flatten(key + ".", value, depth + 1);
      } else if (value instanceof SequenceNode list) {
        settings.putList(key, list.getValue().stream().map(this::item).toList(), origin);
      } else if (isNull(value)) {
        boolean runTogether = CharMatcher.anyOf(":=").matchesAnyOf(key);
        throw problem(
            name,
            describe(key)
                + " has no value"
                + (runTogether ? "; put ': ' between a key and its value" : ""));
      } else {
        settings.put(key, scalar(value), origin);
      }
    }
  }

  private static String describe(String key) {
    return "setting '" + EngineSettings.quotable(key) + "'";
  }

  private String key(String prefix, Node name) {
    count(name);
    String key = prefix + scalar(name);
    if (key.length() > MAX_KEY_LENGTH) {
      throw problem(name, "a key may have " + MAX_KEY_LENGTH + " characters, with its sections");
    } else if (CharMatcher.is('\u00A0').matchesAnyOf(key)) {
      throw problem(name, "this key has a no-break space; type a plain one");
    }
    return key;
  }

  private String item(Node node) {
    count(node);
    if (isNull(node)) {
      throw problem(node, "this item of the list has no value");
    }
    return scalar(node);
  }

  private void count(Node node) {
    if (++visited > MAX_VALUES) {
      throw problem(node, "more than " + MAX_VALUES + " values, counting aliases");
    }
  }

  private String scalar(Node node) {
    if (!(node instanceof ScalarNode scalar)) {
      throw problem(node, "expected a plain value");
    } else if (scalar.getValue().length() > MAX_VALUE_LENGTH) {
      throw problem(node, "a value may have " + MAX_VALUE_LENGTH + " characters at most");
    }
    return scalar.getValue();
  }

  private static boolean isNull(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  private ConfigException problem(Node node, String cause) {
    return yaml.problem(node.getStartMark(), cause);
  }
}
