package io.nodekeel.gcp.machinepool;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads fields that may not be set. */
final class Unset {
  private Unset() {}

  static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }

  static <K, V> Map<K, V> orEmpty(@Nullable Map<K, V> map) {
    return map == null ? Map.of() : map;
  }

  /** As in Go, the empty string is not set. */
  static String or(@Nullable String text, String otherwise) {
    return text == null || text.isEmpty() ? otherwise : text;
  }

  static long or(@Nullable Long number, long otherwise) {
    return number == null || number == 0 ? otherwise : number;
  }
}
