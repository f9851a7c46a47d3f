package io.nodekeel.cli.manifest;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.math.DoubleMath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A parsed value and its position in the file.
 *
 * @param value the plain value: a map, list, string, number, boolean or null
 * @param position where it starts, or where its key does
 * @param children the nodes of a map's values by key, or of a list's items by index
 * @param size how many nodes it has, with aliases expanded; a long text counts as several
 * @param height how many levels lie below it, with aliases expanded
 */
public record Node(
    @Nullable Object value, Position position, Map<?, Node> children, long size, int height) {
  /** Far deeper than any manifest, and shallow enough for recursion. */
  static final int MAX_DEPTH = 200;

  private static final int LONGEST_QUOTE = 100;
  private static final int CHARACTERS_PER_NODE = 100;

  /** A double holds every whole number up to this one exactly. */
  private static final double LARGEST_EXACT = 0x1p53;

  /**
   * As in kubectl, {@code 2.0} is the whole number 2. One that fits is an {@link Integer}, since
   * fabric8 takes no other number for a field that may also be a string, such as a port.
   */
  static Node scalar(@Nullable Object value, Position position) {
    if (value instanceof Double number
        && DoubleMath.isMathematicalInteger(number)
        && Math.abs(number) <= LARGEST_EXACT) {
      return scalar(number.longValue(), position);
    } else if (value instanceof Long number && number == number.intValue()) {
      return scalar(number.intValue(), position);
    }
    return new Node(value, position, Map.of(), value instanceof String text ? sizeOf(text) : 1, 0);
  }

  @SuppressWarnings("NullAway") // It does not know that Guava's views may hold null.
  static Node mapping(Map<String, Node> entries, Position position) {
    long keys = 0;
    for (String key : entries.keySet()) {
      keys += sizeOf(key) - 1;
    }
    return parent(Maps.transformValues(entries, Node::value), position, entries, keys);
  }

  @SuppressWarnings("NullAway") // It does not know that Guava's views may hold null.
  static Node list(List<Node> items, Position position) {
    Map<Integer, Node> byIndex = new LinkedHashMap<>();
    items.forEach(item -> byIndex.put(byIndex.size(), item));
    return parent(Lists.transform(items, Node::value), position, byIndex, 0);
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
            key,
            new Node(value.value(), keyPosition, value.children(), value.size(), value.height()));
    if (earlier != null) {
      throw new BadInputException(
          keyPosition,
          "the key \""
              + Ascii.truncate(key, LONGEST_QUOTE, "...")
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

  private static long sizeOf(String text) {
    return 1L + text.length() / CHARACTERS_PER_NODE;
  }

  private static Node parent(
      Object value, Position position, Map<?, Node> children, long sizeOfKeys) {
    long size = 1 + sizeOfKeys;
    int height = 0;
    for (Node child : children.values()) {
      size += child.size;
      height = Math.max(height, child.height + 1);
    }
    return new Node(value, position, children, size, height);
  }
}
