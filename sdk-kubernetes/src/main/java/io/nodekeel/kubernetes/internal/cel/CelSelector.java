package io.nodekeel.kubernetes.internal.cel;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import io.nodekeel.api.cluster.Device;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A CEL expression that selects devices. It is equal by its text and compiled at first use, so one
 * that is interned is compiled once, and a cluster without DRA never loads the library.
 * Thread-safe.
 */
public final class CelSelector {

  private final String text;
  private final Supplier<BiFunction<Device, String, Verdict>> compiled;

  public CelSelector(String text) {
    this.text = text;
    compiled = Suppliers.memoize(() -> CompiledSelector.compile(text));
  }

  /** {@code driver} stands in for the device's own. */
  public Verdict verdict(Device device, String driver) {
    return compiled.get().apply(device, driver);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CelSelector that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return CharMatcher.whitespace().trimAndCollapseFrom(text, ' ');
  }
}
