package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Kubernetes toleration. A part that is left open matches anything. Immutable. */
public final class Toleration {
  /** Tolerates every taint. */
  public static final Toleration ALL = new Toleration(null, null, null);

  private final @Nullable String key;
  private final @Nullable String value;
  private final Taint.@Nullable Effect effect;

  private Toleration(@Nullable String key, @Nullable String value, Taint.@Nullable Effect effect) {
    this.key = key;
    this.value = value;
    this.effect = effect;
  }

  /** Tolerates taints with this key, whatever their value. */
  public static Toleration exists(String key) {
    return new Toleration(requireNonNull(key), null, null);
  }

  /** Tolerates taints with this key and value. */
  public static Toleration equal(String key, String value) {
    return new Toleration(requireNonNull(key), requireNonNull(value), null);
  }

  /** A copy that tolerates only one effect. */
  public Toleration withEffect(Taint.Effect effect) {
    return new Toleration(key, value, requireNonNull(effect));
  }

  public boolean tolerates(Taint taint) {
    return (key == null || key.equals(taint.key()))
        && (value == null || value.equals(taint.value()))
        && (effect == null || effect == taint.effect());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Toleration that
        && Objects.equals(key, that.key)
        && Objects.equals(value, that.value)
        && effect == that.effect;
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return (key == null ? "*" : key)
        + (value == null ? "" : "=" + value)
        + (effect == null ? "" : ":" + effect);
  }
}
