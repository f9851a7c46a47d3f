package io.nodekeel.kubernetes.internal.autoscaling;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A part of an untyped object, whose accessors name the field that is wrong.
 *
 * @param value null if it is absent
 */
record Fields(String path, @Nullable Object value) {
  static Fields of(GenericKubernetesResource object, String name) {
    return new Fields(name, object.getAdditionalProperties().get(name));
  }

  boolean isPresent() {
    return value != null;
  }

  Fields get(String name) {
    return new Fields(path + "." + name, map().get(name));
  }

  /** Empty if it is absent. */
  String text() {
    checkArgument(!(value instanceof Map || value instanceof List), "%s is not a string", path);
    return value == null ? "" : value.toString();
  }

  String requiredText() {
    checkArgument(!text().isEmpty(), "%s is missing", path);
    return text();
  }

  int integer(int min) {
    Integer number = Ints.tryParse(requiredText());
    if (number == null || number < min) {
      throw new IllegalArgumentException(
          path
              + " is \""
              + text()
              + "\", which is not a whole number from "
              + min
              + " to "
              + Integer.MAX_VALUE);
    }
    return number;
  }

  OptionalInt optionalInteger(int min) {
    return isPresent() ? OptionalInt.of(integer(min)) : OptionalInt.empty();
  }

  List<Fields> items() {
    checkArgument(value == null || value instanceof List, "%s is not a list", path);
    List<?> items = value instanceof List<?> list ? list : List.of();
    return IntStream.range(0, items.size())
        .mapToObj(i -> new Fields(path + "[" + i + "]", items.get(i)))
        .toList();
  }

  Map<?, ?> map() {
    checkArgument(value == null || value instanceof Map, "%s is not an object", path);
    return value instanceof Map<?, ?> map ? map : Map.of();
  }
}
