package io.nodekeel.scheduling.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of one plugin of the scheduler or the binder. */
@AutoValue
public abstract class PluginConfig extends KaiValue {

  PluginConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PluginConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PluginConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether it runs. */
  public abstract @Nullable Boolean getEnabled();

  /** Its place in the order; higher runs first. */
  public abstract @Nullable Integer getPriority();

  /** Its arguments. If present, even empty, they replace all default arguments. */
  public abstract @Nullable ImmutableMap<String, String> getArguments();

  /** These settings, with those of {@code defaults} wherever a field is absent. */
  public final PluginConfig orElse(PluginConfig defaults) {
    return toBuilder()
        .setEnabled(getEnabled() != null ? getEnabled() : defaults.getEnabled())
        .setPriority(getPriority() != null ? getPriority() : defaults.getPriority())
        .setArguments(getArguments() != null ? getArguments() : defaults.getArguments())
        .build();
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PluginConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setPriority(@Nullable Integer priority);

    public abstract Builder setArguments(@Nullable Map<String, String> arguments);

    public abstract PluginConfig build();
  }
}
