package io.nodekeel.kubernetes.internal.kind;

import java.util.List;

/** The immutable summary that is kept of one object. If two are equal, nothing relevant changed. */
public interface ObjectInfo {
  /** The keys by which {@link Lister#byIndex} finds this object. */
  default List<String> indexKeys() {
    return List.of();
  }
}
