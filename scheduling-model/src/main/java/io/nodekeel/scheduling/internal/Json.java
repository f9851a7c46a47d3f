package io.nodekeel.scheduling.internal;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Conversions through fabric8's serializer, which hides the version of Jackson underneath. */
public final class Json {
  /** Never reconfigured, so it is a cache and not shared state. */
  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private Json() {}

  public static <T> T copy(T value) {
    return SERIALIZATION.clone(value);
  }

  /**
   * Reads a map or an object as another type. The result shares nothing with the input.
   *
   * @throws IllegalArgumentException if it does not fit the type
   */
  public static <T> T convert(Object value, Class<T> type) {
    try {
      return SERIALIZATION.convertValue(value, type);
    } catch (RuntimeException e) {
      throw unreadable(type, e);
    }
  }

  /**
   * Reads JSON or YAML.
   *
   * @throws IllegalArgumentException if it is malformed, empty or does not fit the type
   */
  public static <T> T read(String text, Class<T> type) {
    try {
      return requireNonNull(type.cast(SERIALIZATION.unmarshal(text, type)), "there is no content");
    } catch (RuntimeException e) {
      throw unreadable(type, e);
    }
  }

  public static String write(Object value) {
    return SERIALIZATION.asJson(value);
  }

  private static IllegalArgumentException unreadable(Class<?> type, RuntimeException cause) {
    // Jackson's later lines quote the input.
    String reason =
        nullToEmpty(Throwables.getRootCause(cause).getMessage()).lines().findFirst().orElse("");
    return new IllegalArgumentException(
        "not readable as " + type.getSimpleName() + ": " + reason, cause);
  }
}
