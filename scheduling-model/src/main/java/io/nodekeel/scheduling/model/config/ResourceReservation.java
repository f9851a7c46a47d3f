package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reservation pods, each of which holds one shared GPU. */
@AutoValue
public abstract class ResourceReservation extends KaiValue {

  ResourceReservation() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ResourceReservation.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ResourceReservation fromJson(Builder builder) {
    return builder.build();
  }

  /** Their image. */
  public abstract @Nullable Image getImage();

  /** Their namespace. */
  public abstract @Nullable String getNamespace();

  /** Their service account. */
  public abstract @Nullable String getServiceAccountName();

  /** The value of their label {@code app}. */
  public abstract @Nullable String getAppLabel();

  /** Their RuntimeClass. */
  public abstract @Nullable String getRuntimeClassName();

  /** How many seconds one may take to get its GPU. */
  public abstract @Nullable Integer getAllocationTimeout();

  /** Their requests and limits of CPU and memory. */
  public abstract @Nullable ResourceRequirements getPodResources();

  /** Their security context. */
  public abstract @Nullable PodSecurityContext getReservationPodSecurityContext();

  /** The security context of their container. */
  public abstract @Nullable SecurityContext getReservationContainerSecurityContext();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ResourceReservation}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setImage(@Nullable Image image);

    public abstract Builder setNamespace(@Nullable String namespace);

    public abstract Builder setServiceAccountName(@Nullable String serviceAccountName);

    public abstract Builder setAppLabel(@Nullable String appLabel);

    public abstract Builder setRuntimeClassName(@Nullable String runtimeClassName);

    public abstract Builder setAllocationTimeout(@Nullable Integer allocationTimeout);

    public abstract Builder setPodResources(@Nullable ResourceRequirements podResources);

    public abstract Builder setReservationPodSecurityContext(
        @Nullable PodSecurityContext reservationPodSecurityContext);

    public abstract Builder setReservationContainerSecurityContext(
        @Nullable SecurityContext reservationContainerSecurityContext);

    public abstract ResourceReservation build();
  }
}
