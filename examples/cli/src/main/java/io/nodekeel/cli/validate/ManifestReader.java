package io.nodekeel.cli.validate;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the Kubernetes objects of a YAML or JSON file, and unpacks lists of them. */
final class ManifestReader {
  static final int MAX_MEBIBYTES = 64;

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
        boolean looksLikeJson =
            content.matches("(?s)[\\[{\\s]*+\".*") && !content.contains("\n---");
        throw looksLikeJson ? notJson : notYaml;
      }
    }
  }

  private static void unpack(Node node, int depth, List<Node> objects) throws BadInputException {
    Node.checkDepth(depth, node.position());
    Node items =
        node.value() instanceof List<?>
            ? node
            : node.text("kind").endsWith("List") ? node.children().get("items") : null;
    if (items != null && items.value() instanceof List<?>) {
      for (Node item : items.children().values()) {
        unpack(item, depth + 1, objects);
      }
    } else if (items != null && items.value() != null) {
      throw new BadInputException(items.position(), "the items of a List must be a list");
    } else if (node.value() instanceof Map<?, ?>) {
      objects.add(node);
    } else {
      throw new BadInputException(
          node.position(),
          "expected a Kubernetes object, which is a mapping with apiVersion and kind");
    }
  }
}
