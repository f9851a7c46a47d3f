package io.nodekeel.kubernetes.internal.kind;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import org.jspecify.annotations.Nullable;

/**
 * What was read from one object.
 *
 * @param info null if the object plays no part, or is gone
 */
public record ParsedObject<F extends ObjectInfo>(
    String key, @Nullable F info, ImmutableList<ObjectWarning> warnings) {
  public static <F extends ObjectInfo> ParsedObject<F> gone(String key) {
    return new ParsedObject<>(key, null, ImmutableList.of());
  }
}
