package io.nodekeel.scheduling.model;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of a KAI resource: an unmodifiable value with a builder, equal to another with the same
 * fields.
 *
 * <p>A getter returns null for an absent field, and an empty collection for an absent list or map.
 * No default is applied unless a method says so. Fields of later KAI releases are kept in {@link
 * #getUnknownFields} and written back.
 *
 * <p>Embedded fabric8 objects, such as quantities and affinities, are mutable and are shared
 * between a value and those derived from it. {@link KaiResource#deepCopy} copies them too. A value
 * is thread-safe for as long as nobody changes those.
 *
 * <p>Not for subclassing outside this library: values and builders gain abstract methods as KAI
 * gains fields.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public abstract class KaiValue {
  protected KaiValue() {}

  /** The fields that this release does not know, as maps, lists, strings, numbers and booleans. */
  @JsonAnyGetter
  public abstract ImmutableMap<String, Object> getUnknownFields();

  /**
   * What all builders share. A builder is not thread-safe, and {@code build()} throws {@link
   * IllegalStateException} if a required field is not set.
   *
   * @param <B> the builder itself
   */
  public abstract static class Builder<B extends Builder<B>> {
    protected Builder() {}

    /** Sets a field that this release does not know, or removes it if the value is null. */
    @JsonAnySetter
    @CanIgnoreReturnValue
    public final B putUnknownField(String name, @Nullable Object value) {
      Map<String, Object> fields = new LinkedHashMap<>(getUnknownFields());
      fields.compute(name, (unusedName, unusedValue) -> value);
      return setUnknownFields(fields);
    }

    /** Replaces all unknown fields. */
    @JsonIgnore
    public abstract B setUnknownFields(Map<String, Object> fields);

    protected abstract ImmutableMap<String, Object> getUnknownFields();
  }
}
