package io.nodekeel.kubernetes.internal.kind;

import java.util.List;
import java.util.Optional;

/** Looks up cached objects, without I/O. */
public interface Lister {
  /** By {@code namespace/name}, or by name if the kind has no namespace. */
  <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key);

  /** The objects with this {@linkplain ObjectInfo#indexKeys index key}, ordered by object key. */
  <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey);
}
