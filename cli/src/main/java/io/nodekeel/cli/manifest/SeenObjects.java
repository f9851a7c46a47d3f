package io.nodekeel.cli.manifest;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Refuses two different objects of one name in a file, since the second would hide the first. */
final class SeenObjects {
  /** Only a hash is kept, so that a large file's objects need not be held together. */
  private record Seen(int line, String uid, int contentHash) {}

  private final Map<List<String>, Seen> byName = new HashMap<>();

  /** An object may be listed twice, as by {@code kubectl get all,pods}, and change in between. */
  void add(Node object) throws BadInputException {
    String name = object.text("metadata", "name");
    if (name.isEmpty()) {
      return;
    }
    String apiVersion = object.text("apiVersion");
    String group = apiVersion.substring(0, apiVersion.indexOf('/') + 1);
    String kind = object.text("kind");
    Position position = object.locate(List.of("metadata", "name"));
    Seen seen =
        new Seen(position.line(), object.text("metadata", "uid"), Objects.hashCode(object.value()));
    Seen first =
        byName.putIfAbsent(List.of(group, kind, object.text("metadata", "namespace"), name), seen);
    if (first != null
        && first.contentHash() != seen.contentHash()
        && (seen.uid().isEmpty() || !seen.uid().equals(first.uid()))) {
      throw new BadInputException(
          position, "a different " + kind + " on line " + first.line() + " has the same name");
    }
  }
}
