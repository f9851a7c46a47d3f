package io.nodekeel.gcp.machinepool.internal;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads fields that may not be set. */
public final class OptionalFields {
  private OptionalFields() {}

  public static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  public static <K, V> Map<K, V> orEmpty(@Nullable Map<K, V> map) {
    return map == null ? Map.of() : map;
  }

  /** As in Go, the empty string is not set. */
  public static String or(@Nullable String text, String otherwise) {
    return text == null || text.isEmpty() ? otherwise : text;
  }

  public static long or(@Nullable Long number, long otherwise) {
    return number == null || number == 0 ? otherwise : number;
  }
}
