package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change of a group's target size, stated so that repeating it is harmless. If the target is
 * {@link #from}, set it to {@link #to}. If it is {@code to} already, succeed. Otherwise throw
 * {@link CloudError.Kind#CONFLICT}. Immutable.
 */
public final class Resize {
  private final int from;
  private final int to;
  private final String key;
  private final boolean atomic;

  private Resize(int from, int to, String key, boolean atomic) {
    checkArgument(from >= 0 && to >= 0 && from != to, "cannot resize from %s to %s", from, to);
    this.from = from;
    this.to = to;
    this.key = requireNonNull(key);
    this.atomic = atomic;
  }

  public static Resize of(int from, int to, String key) {
    return new Resize(from, to, key, false);
  }

  /** A copy that asks for all of the new instances or none. */
  public Resize atomically() {
    return new Resize(from, to, key, true);
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  /** A UUID that is the same on every repeat of this request, and on no other request. */
  public String key() {
    return key;
  }

  /** Only ever true for a group that declares {@link GroupState.Trait#ATOMIC_GROWTH}. */
  public boolean atomic() {
    return atomic;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Resize that
        && from == that.from
        && to == that.to
        && key.equals(that.key)
        && atomic == that.atomic;
  }

  @Override
  public int hashCode() {
    return Objects.hash(from, to, key, atomic);
  }

  @Override
  public String toString() {
    return "from " + from + " to " + to + (atomic ? ", all or nothing" : "");
  }
}
