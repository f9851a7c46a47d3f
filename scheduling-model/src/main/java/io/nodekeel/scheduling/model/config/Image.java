package io.nodekeel.scheduling.model.config;

import static com.google.common.base.Strings.nullToEmpty;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A container image. */
@AutoValue
public abstract class Image extends KaiValue {

  Image() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_Image.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Image fromJson(Builder builder) {
    return builder.build();
  }

  /** The registry and path. */
  public abstract @Nullable String getRepository();

  /** The name within the repository. */
  public abstract @Nullable String getName();

  /** The tag. */
  public abstract @Nullable String getTag();

  /** The pull policy, such as {@code IfNotPresent}. */
  public abstract @Nullable String getPullPolicy();

  /** The reference {@code repository/name:tag}, with absent parts empty. */
  public final String url() {
    return nullToEmpty(getRepository())
        + "/"
        + nullToEmpty(getName())
        + ":"
        + nullToEmpty(getTag());
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link Image}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setRepository(@Nullable String repository);

    public abstract Builder setName(@Nullable String name);

    public abstract Builder setTag(@Nullable String tag);

    public abstract Builder setPullPolicy(@Nullable String pullPolicy);

    public abstract Image build();
  }
}
