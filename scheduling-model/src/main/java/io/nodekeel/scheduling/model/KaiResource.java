package io.nodekeel.scheduling.model;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A custom resource of the KAI scheduler. Not for subclassing outside this library.
 *
 * <p>Like every fabric8 resource it is mutable and not thread-safe. Its spec and status are {@link
 * KaiValue}s: to change one, set a changed copy.
 *
 * <pre>{@code
 * queue.setSpec(queue.specOrEmpty().toBuilder().setPriority(200L).build());
 * }</pre>
 *
 * @param <S> the spec
 * @param <T> the status
 */
public abstract class KaiResource<S, T> extends CustomResource<S, T> {
  private static final long serialVersionUID = 1L;

  private final LinkedHashMap<String, Object> unknownFields = new LinkedHashMap<>();

  protected KaiResource() {}

  /** The spec, or an empty one where {@link #getSpec} is null. */
  public abstract S specOrEmpty();

  /** An equal object that shares nothing mutable with this one. */
  public abstract KaiResource<S, T> deepCopy();

  /**
   * The top-level fields that this release does not know. They are written back as they were read.
   */
  @JsonAnyGetter
  public final ImmutableMap<String, Object> getUnknownFields() {
    return ImmutableMap.copyOf(unknownFields);
  }

  /** Sets a top-level field that this release does not know, or removes it if the value is null. */
  @JsonAnySetter
  public final void putUnknownField(String name, @Nullable Object value) {
    unknownFields.compute(name, (unusedName, unusedValue) -> value);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof KaiResource<?, ?> that
        && super.equals(that)
        && unknownFields.equals(that.unknownFields);
  }

  @Override
  public final int hashCode() {
    return 31 * super.hashCode() + unknownFields.hashCode();
  }
}
