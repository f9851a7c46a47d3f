package io.nodekeel.kubernetes.internal.kind;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A part of an object for which there is no model class. An absent part has no fields. Each getter
 * throws an {@link IllegalArgumentException} that names the field if its type is wrong.
 */
public final class Fields {
  private final String path;
  private final @Nullable Object value;

  private Fields(String path, @Nullable Object value) {
    this.path = path;
    this.value = value;
  }

  /** The {@code spec}, {@code status} and other fields beside an object's metadata. */
  public static Fields of(GenericKubernetesResource object) {
    return new Fields("", object.getAdditionalProperties());
  }

  /** {@code value} is a model class, or plain maps and lists. */
  public static Fields of(String path, @Nullable Object value) {
    return new Fields(
        path, value == null ? null : ParseContext.SERIALIZATION.convertValue(value, Object.class));
  }

  public boolean isPresent() {
    return value != null;
  }

  public Fields at(String name) {
    return new Fields(
        path.isEmpty() ? name : path + "." + name,
        as(Map.class, "an object").map(map -> map.get(name)).orElse(null));
  }

  /** Empty if it is absent. */
  public String text() {
    return as(String.class, "text").orElse("");
  }

  public boolean isText(String text) {
    return text.equals(value);
  }

  public int integer(int absent) {
    Number number = as(Number.class, "a whole number").orElse(absent);
    checkArgument(
        number.doubleValue() == number.intValue(), "%s is not a whole number of 32 bits", path);
    return number.intValue();
  }

  public int count(int absent) {
    int count = integer(absent);
    checkArgument(count >= 0, "%s is negative", path);
    return count;
  }

  public List<Fields> items() {
    List<?> list = as(List.class, "a list").orElse(List.of());
    return IntStream.range(0, list.size())
        .mapToObj(i -> new Fields(path + "[" + i + "]", list.get(i)))
        .toList();
  }

  /** Reads each field of an object, in the order of their names. */
  public <T> ImmutableMap<String, T> entries(Function<Fields, T> read) {
    Map<?, ?> map = as(Map.class, "an object").orElse(Map.of());
    return map.keySet().stream()
        .map(String::valueOf)
        .sorted()
        .collect(toImmutableMap(name -> name, name -> read.apply(at(name))));
  }

  /** As a model class, such as a label selector. */
  public <T> T convert(Class<T> type) {
    checkArgument(value != null, "%s is missing", path);
    return ParseContext.SERIALIZATION.convertValue(value, type);
  }

  private <T> Optional<T> as(Class<T> type, String description) {
    checkArgument(value == null || type.isInstance(value), "%s is not %s", path, description);
    return Optional.ofNullable(type.cast(value));
  }
}
