package io.nodekeel.cli.manifest;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the Kubernetes objects of a YAML or JSON file, and unpacks lists of them. */
final class ManifestReader {
  private static final String LIST = "List";

  private static final Pattern QUOTED_KEY = Pattern.compile("\"\\w++\"\\s*+:");

  /** Takes nodes whose value is a map. */
  interface Sink {
    void accept(Node object) throws BadInputException;

    /** Sees each List, which may no longer have its items. */
    default void acceptList(Node list) throws BadInputException {}
  }

  private final Sink sink;
  private final SeenObjects seen = new SeenObjects();
  private final long maxValues;
  private long values;
  private long delivered;

  /** The objects that a first attempt, as JSON, has already delivered. */
  private long toSkip;

  /** The latest item is held until the next begins, since the file may be truncated within it. */
  private @Nullable Node heldItem;

  private ManifestReader(long maxValues, Sink sink) {
    this.maxValues = maxValues;
    this.sink = sink;
  }

  /** Hands over each object as soon as it is read. */
  static void read(ManifestText text, long maxValues, Sink sink)
      throws IOException, BadInputException {

    try {
      new ManifestReader(maxValues, sink).parse(text);
    } catch (BadInputException e) {
      throw e.withHintFrom(text.whole());
    }
  }

  /** Checks a value that is about to be read against the limits. */
  void admit(int depth, Position position) throws BadInputException {
    Node.checkDepth(depth, position);
    if (++values > maxValues) {
      throw new BadInputException(
          position, "the file has more than " + maxValues + " keys and values; split it");
    }
  }

  /** Takes a whole document. */
  void document(Node document) throws BadInputException {
    releaseItem();
    if (document.value() != null) {
      unpack(document, 0);
    }
  }

  /** Takes an item of a top-level list early, if it needs nothing of the list around it. */
  boolean tookItem(Node item) throws BadInputException {
    boolean complete = !item.text("kind").isEmpty() && !item.text("apiVersion").isEmpty();
    if (complete) {
      releaseItem();
      heldItem = item;
    }
    return complete;
  }

  private void releaseItem() throws BadInputException {
    Node item = heldItem;
    heldItem = null;
    if (item != null) {
      unpack(item, 1);
    }
  }

  private void parse(ManifestText text) throws IOException, BadInputException {
    if (!text.startsWithBracket()) {
      YamlDocuments.parse(text, this);
      return;
    }
    try {
      JsonDocuments.parse(text, this);
    } catch (BadInputException notJson) {
      if (values > maxValues) {
        throw notJson;
      }
      // Text that starts like JSON may be YAML in flow style, so try YAML if JSON fails.
      try {
        toSkip = delivered;
        values = 0;
        heldItem = null;
        YamlDocuments.parse(text, this);
      } catch (BadInputException notYaml) {
        String whole = text.whole();
        boolean looksLikeJson = QUOTED_KEY.matcher(whole).find() && !whole.contains("\n---");
        throw looksLikeJson ? notJson : notYaml;
      }
    }
  }

  private void unpack(Node node, int depth) throws BadInputException {
    Node.checkDepth(depth, node.position());
    // As in kubectl, any object with an "items" field is a list, whatever its kind.
    Node items = node.value() instanceof List<?> ? node : node.children().get("items");
    if (items != null && items.value() instanceof List<?>) {
      sink.acceptList(node);
      for (Node item : items.children().values()) {
        unpack(withTypeOfList(item, node), depth + 1);
      }
    } else if (items != null && items.value() != null && node.text("kind").endsWith(LIST)) {
      throw new BadInputException(items.position(), "the items of a List must be a list");
    } else if (node.value() instanceof Map<?, ?>) {
      if (toSkip-- <= 0) {
        seen.add(node);
        sink.accept(node);
        delivered++;
      }
    } else {
      throw new BadInputException(
          node.position(),
          "expected a Kubernetes object, which is a mapping with apiVersion and kind");
    }
  }

  /** The API server leaves the type out of the items of a typed list, such as a PodList. */
  private static Node withTypeOfList(Node item, Node list) {
    String kind = list.text("kind");
    if (!kind.endsWith(LIST) || kind.equals(LIST) || !(item.value() instanceof Map<?, ?>)) {
      return item;
    }
    Map<String, Node> entries = new LinkedHashMap<>();
    entries.put("apiVersion", Node.scalar(list.text("apiVersion"), item.position()));
    entries.put(
        "kind", Node.scalar(kind.substring(0, kind.length() - LIST.length()), item.position()));
    item.children().forEach((key, value) -> entries.put(key.toString(), value));
    return Node.mapping(entries, item.position());
  }
}
