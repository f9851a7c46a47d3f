package io.nodekeel.scheduling.model.shard;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.base.MoreObjects;
import io.fabric8.generator.annotation.Required;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The database of past usage, for time-based fair share. */
@AutoValue
public abstract class UsageDbConfig extends KaiValue {

  UsageDbConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_UsageDbConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static UsageDbConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** The kind of database: {@code prometheus}, {@code fake} or {@code fake-with-history}. */
  @Required
  public abstract String getClientType();

  /** Its address. Excludes {@code connectionStringEnvVar}. */
  public abstract @Nullable String getConnectionString();

  /** The scheduler's environment variable that holds its address. */
  public abstract @Nullable String getConnectionStringEnvVar();

  /** How usage is read and weighted. */
  public abstract @Nullable UsageParams getUsageParams();

  /** The usage parameters with their defaults, also if there are none. */
  public final UsageParams usageParamsWithDefaults() {
    return requireNonNullElseGet(getUsageParams(), () -> UsageParams.builder().build())
        .withDefaults();
  }

  /** Hides the connection string and the values of unknown fields, which may hold credentials. */
  @Override
  public final String toString() {
    return MoreObjects.toStringHelper(UsageDbConfig.class)
        .add("unknownFields", getUnknownFields().keySet())
        .add("clientType", getClientType())
        .add("connectionString", getConnectionString() == null ? null : "<hidden>")
        .add("connectionStringEnvVar", getConnectionStringEnvVar())
        .add("usageParams", getUsageParams())
        .toString();
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link UsageDbConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setClientType(String clientType);

    public abstract Builder setConnectionString(@Nullable String connectionString);

    public abstract Builder setConnectionStringEnvVar(@Nullable String connectionStringEnvVar);

    public abstract Builder setUsageParams(@Nullable UsageParams usageParams);

    public abstract UsageDbConfig build();
  }
}
