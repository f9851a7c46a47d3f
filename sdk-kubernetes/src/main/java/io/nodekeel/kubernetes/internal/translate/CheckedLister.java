package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notes whether one translation relied on a kind that cannot be read. Not thread-safe. */
public final class CheckedLister implements Lister {
  private final Lister info;
  private final Map<Kind<?>, String> unreadable;
  private @Nullable String hold;

  /** {@code unreadable} has the cause for each such kind. */
  public CheckedLister(Lister info, Map<Kind<?>, String> unreadable) {
    this.info = info;
    this.unreadable = unreadable;
  }

  @Override
  public <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key) {
    dependOn(kind);
    return info.find(kind, key);
  }

  @Override
  public <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey) {
    dependOn(kind);
    return info.byIndex(kind, indexKey);
  }

  /** Declares a dependency on a kind that affects the pod although it is not looked up. */
  void dependOn(Kind<?> kind) {
    String cause = unreadable.get(kind);
    if (hold == null && cause != null) {
      hold = "it depends on " + kind.plural() + ", and " + cause;
    }
  }

  /** Why the pod is neither bought for nor moved. */
  public Optional<String> hold() {
    return Optional.ofNullable(hold);
  }
}
