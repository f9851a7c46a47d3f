package io.nodekeel.kubernetes.internal.view;

import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Tells a listener the kind, and the key or index key, of each look-up. */
record RecordingLister(Lister delegate, BiConsumer<Kind<?>, String> listener) implements Lister {
  @Override
  public <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key) {
    listener.accept(kind, key);
    return delegate.find(kind, key);
  }

  @Override
  public <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey) {
    listener.accept(kind, indexKey);
    return delegate.byIndex(kind, indexKey);
  }
}
