package io.nodekeel.cli.validate;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the Kubernetes objects of a YAML or JSON file, and unpacks lists of them. */
final class ManifestReader {
  static final int MAX_MEBIBYTES = 64;

  private static final String LIST = "List";
  private static final Pattern QUOTED_KEY = Pattern.compile("\"\\w++\"\\s*+:");

  private ManifestReader() {}

  /** The objects in order. Each node's value is a map. */
  static List<Node> read(InputStream in) throws IOException, BadInputException {
    int maxBytes = MAX_MEBIBYTES << 20;
    byte[] bytes = in.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw new BadInputException(null, "the file is larger than " + MAX_MEBIBYTES + " MiB");
    }
    List<Node> objects = new ArrayList<>();
    for (Node document : parse(TextDecoder.decode(bytes))) {
      if (document.value() != null) {
        unpack(document, 0, objects);
      }
    }
    return objects;
  }

  private static List<Node> parse(String text) throws BadInputException {
    String content = text.stripLeading();
    if (!content.startsWith("{") && !content.startsWith("[")) {
      return YamlDocuments.parse(text);
    }
    try {
      return JsonDocuments.parse(text);
    } catch (BadInputException notJson) {
      // YAML's flow style starts in the same way.
      try {
        return YamlDocuments.parse(text);
      } catch (BadInputException notYaml) {
        boolean looksLikeJson = QUOTED_KEY.matcher(content).find() && !content.contains("\n---");
        throw looksLikeJson ? notJson : notYaml;
      }
    }
  }

  private static void unpack(Node node, int depth, List<Node> objects) throws BadInputException {
    Node.checkDepth(depth, node.position());
    // As in kubectl, it is the items that make a list, whatever its kind.
    Node items = node.value() instanceof List<?> ? node : node.children().get("items");
    if (items != null && items.value() instanceof List<?>) {
      for (Node item : items.children().values()) {
        unpack(withTypeOfList(item, node), depth + 1, objects);
      }
    } else if (items != null && items.value() != null && node.text("kind").endsWith(LIST)) {
      throw new BadInputException(items.position(), "the items of a List must be a list");
    } else if (node.value() instanceof Map<?, ?>) {
      objects.add(node);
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
