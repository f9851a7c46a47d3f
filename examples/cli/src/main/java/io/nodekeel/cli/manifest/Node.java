package io.nodekeel.cli.manifest;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A parsed value that knows where it stands.
 *
 * @param value the plain value: a map, list, string, number, boolean or null
 * @param position where it starts, or where its key does
 * @param children the nodes of a map's values by key, or of a list's items by index
 * @param size how many nodes it has, with aliases expanded
 */
public record Node(@Nullable Object value, Position position, Map<?, Node> children, long size) {
  /** Far deeper than any manifest, and shallow enough for recursion. */
  static final int MAX_DEPTH = 200;

  static Node scalar(@Nullable Object value, Position position) {
    return new Node(value, position, Map.of(), 1);
  }

  static Node mapping(Map<String, Node> entries, Position position) {
    Map<String, @Nullable Object> value = new LinkedHashMap<>();
    entries.forEach((key, node) -> value.put(key, node.value()));
    return new Node(value, position, entries, sizeWith(entries.values()));
  }

  static Node list(List<Node> items, Position position) {
    Map<Integer, Node> byIndex = new LinkedHashMap<>();
    items.forEach(item -> byIndex.put(byIndex.size(), item));
    return new Node(items.stream().map(Node::value).toList(), position, byIndex, sizeWith(items));
  }

  static void checkDepth(int depth, Position position) throws BadInputException {
    if (depth > MAX_DEPTH) {
      throw new BadInputException(position, "values are nested more than " + MAX_DEPTH + " deep");
    }
  }

  /** Adds an entry of a mapping, placed at its key. A repeated key would silently lose a value. */
  static void putEntry(Map<String, Node> entries, String key, Position keyPosition, Node value)
      throws BadInputException {
    Node earlier =
        entries.putIfAbsent(
            key, new Node(value.value(), keyPosition, value.children(), value.size()));
    if (earlier != null) {
      throw new BadInputException(
          keyPosition,
          "the key \""
              + key
              + "\" is already set on line "
              + earlier.position().line()
              + (key.equals("apiVersion") ? "; is a --- missing between two objects?" : ""));
    }
  }

  /** The position of a field, or of the nearest parent that exists. */
  public Position locate(List<?> path) {
    Node at = this;
    for (Object segment : path) {
      Node child = at.children().get(segment);
      if (child == null) {
        break;
      }
      at = child;
    }
    return at.position();
  }

  /** The string at a path, or the empty string. */
  public String text(String... path) {
    Object at = value;
    for (String key : path) {
      at = at instanceof Map<?, ?> map ? map.get(key) : null;
    }
    return at instanceof String text ? text : "";
  }

  private static long sizeWith(Collection<Node> children) {
    return 1 + children.stream().mapToLong(Node::size).sum();
  }
}
