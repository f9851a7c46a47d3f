package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How one component is deployed. */
@AutoValue
public abstract class ServiceConfig extends KaiValue {

  ServiceConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ServiceConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ServiceConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether it is deployed. */
  public abstract @Nullable Boolean getEnabled();

  /** Its container image. */
  public abstract @Nullable Image getImage();

  /** Its requests and limits. */
  public abstract @Nullable ResourceRequirements getResources();

  /** How fast it may call the API server. */
  public abstract @Nullable ClientRateLimit getK8sClientConfig();

  /** The affinity of its pods. */
  public abstract @Nullable Affinity getAffinity();

  /** The disruption budget of its pods. */
  public abstract @Nullable DisruptionBudget getPodDisruptionBudget();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ServiceConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setImage(@Nullable Image image);

    public abstract Builder setResources(@Nullable ResourceRequirements resources);

    public abstract Builder setK8sClientConfig(@Nullable ClientRateLimit k8sClientConfig);

    public abstract Builder setAffinity(@Nullable Affinity affinity);

    public abstract Builder setPodDisruptionBudget(@Nullable DisruptionBudget podDisruptionBudget);

    public abstract ServiceConfig build();
  }
}
