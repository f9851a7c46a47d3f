package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notes whether one translation relied on a kind that cannot be read. Not thread-safe. */
final class CheckedLookup implements Lookup {
  private final Lookup facts;
  private final Map<Kind<?>, String> unreadable;
  private @Nullable String hold;

  /** {@code unreadable} has the cause for each such kind. */
  CheckedLookup(Lookup facts, Map<Kind<?>, String> unreadable) {
    this.facts = facts;
    this.unreadable = unreadable;
  }

  @Override
  public <F extends Facts> Optional<F> find(Kind<F> kind, String key) {
    dependOn(kind);
    return facts.find(kind, key);
  }

  @Override
  public <F extends Facts> List<F> under(Kind<F> kind, String heading) {
    dependOn(kind);
    return facts.under(kind, heading);
  }

  /** For a kind that bears on a pod though it is not looked up for it. */
  void dependOn(Kind<?> kind) {
    String cause = unreadable.get(kind);
    if (hold == null && cause != null) {
      hold = "it depends on " + kind.plural() + ", and " + cause;
    }
  }

  /** Why the pod is neither bought for nor moved. */
  Optional<String> hold() {
    return Optional.ofNullable(hold);
  }
}
