package io.nodekeel.cli.manifest;

import java.util.List;
import java.util.Map;

/** Detects a List that has only some of its items. */
final class TruncatedLists {
  private TruncatedLists() {}

  /**
   * Whether these are the keys of a List that ends within its items. kubectl sorts keys, so {@code
   * kind} comes after {@code items}.
   */
  static boolean endsInItems(Map<?, Node> entries) {
    return entries.containsKey("apiVersion")
        && entries.containsKey("items")
        && (!entries.containsKey("kind") || entries.get("kind").value() == null);
  }

  static BadInputException cutShort(Position position) {
    return new BadInputException(
        position,
        "the List is cut short: it ends without the 'kind: List' that follows its items; make the file again");
  }

  /** Refuses one page of a paginated listing. */
  static void checkNotPaged(Node list) throws BadInputException {
    boolean itemsRemain =
        list.value() instanceof Map<?, ?> entries
            && entries.get("metadata") instanceof Map<?, ?> metadata
            && metadata.get("remainingItemCount") instanceof Number count
            && count.longValue() > 0;
    if (itemsRemain || !list.text("metadata", "continue").isEmpty()) {
      throw new BadInputException(
          list.locate(List.of("metadata", itemsRemain ? "remainingItemCount" : "continue")),
          "the List is cut short: it is one page of several; use kubectl get, which fetches them all");
    }
  }
}
