package io.nodekeel.kubernetes.internal.facts;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.Notice;
import org.jspecify.annotations.Nullable;

/**
 * What was read from one object.
 *
 * @param facts null if the object plays no part, or is gone
 */
public record Entry<F extends Facts>(String key, @Nullable F facts, ImmutableList<Notice> notices) {
  public static <F extends Facts> Entry<F> gone(String key) {
    return new Entry<>(key, null, ImmutableList.of());
  }
}
