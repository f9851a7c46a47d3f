package io.nodekeel.kubernetes.internal.kind;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.internal.Quantities;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A part of an untyped object, whose accessors name the field that is wrong.
 *
 * @param value null if it is absent
 */
public record Fields(String path, @Nullable Object value) {
  public static Fields of(GenericKubernetesResource object, String name) {
    return new Fields(name, object.getAdditionalProperties().get(name));
  }

  /** All fields beside the object's metadata. */
  public static Fields of(GenericKubernetesResource object) {
    return new Fields("", object.getAdditionalProperties());
  }

  /** {@code value} is a model class, or plain maps and lists. */
  public static Fields ofModel(String path, @Nullable Object value) {
    return new Fields(
        path, value == null ? null : ParseContext.SERIALIZATION.convertValue(value, Object.class));
  }

  public boolean isPresent() {
    return value != null;
  }

  public Fields get(String name) {
    return new Fields(path.isEmpty() ? name : path + "." + name, map().get(name));
  }

  /** Empty if it is absent. */
  public String text() {
    checkArgument(!(value instanceof Map || value instanceof List), "%s is not a string", path);
    return value == null ? "" : value.toString();
  }

  public boolean isText(String text) {
    return text.equals(value);
  }

  public String requiredText() {
    checkArgument(!text().isEmpty(), "%s is missing", path);
    return text();
  }

  public int integer(int min) {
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

  public long longInteger(long absent) {
    Long number = isPresent() ? Longs.tryParse(text()) : Long.valueOf(absent);
    checkArgument(number != null, "%s is \"%s\", which is not a whole number", path, text());
    return number;
  }

  /** False if it is absent. */
  public boolean isTrue() {
    checkArgument(
        Set.of("", "true", "false").contains(text()),
        "%s is \"%s\", which is not true or false",
        path,
        text());
    return text().equals("true");
  }

  public BigDecimal quantity() {
    return Quantities.parse(requiredText())
        .map(Quantities::canonical)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    path + " is \"" + text() + "\", which is not a quantity"));
  }

  public OptionalInt optionalInteger(int min) {
    return isPresent() ? OptionalInt.of(integer(min)) : OptionalInt.empty();
  }

  public int count(int absent) {
    return optionalInteger(0).orElse(absent);
  }

  public List<Fields> items() {
    checkArgument(value == null || value instanceof List, "%s is not a list", path);
    List<?> items = value instanceof List<?> list ? list : List.of();
    return IntStream.range(0, items.size())
        .mapToObj(i -> new Fields(path + "[" + i + "]", items.get(i)))
        .toList();
  }

  public Map<?, ?> map() {
    checkArgument(value == null || value instanceof Map, "%s is not an object", path);
    return value instanceof Map<?, ?> map ? map : Map.of();
  }

  /** Reads each field of an object, in the order of their names. */
  public <T> ImmutableMap<String, T> entries(Function<Fields, T> read) {
    return Maps.toMap(
        map().keySet().stream().map(String::valueOf).sorted().toList(),
        name -> read.apply(get(name)));
  }

  /** As a model class, such as a label selector. */
  public <T> T convert(Class<T> type) {
    checkArgument(value != null, "%s is missing", path);
    return ParseContext.SERIALIZATION.convertValue(value, type);
  }
}
