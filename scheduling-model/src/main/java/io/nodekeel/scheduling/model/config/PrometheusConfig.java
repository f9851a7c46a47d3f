package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import io.nodekeel.scheduling.model.PrometheusDuration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The Prometheus that records usage. */
@AutoValue
public abstract class PrometheusConfig extends KaiValue {

  PrometheusConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_PrometheusConfig.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static PrometheusConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** Whether it is used. */
  public abstract @Nullable Boolean getEnabled();

  /** The name of the instance. */
  public abstract @Nullable String getInstanceName();

  /** How long samples are kept. */
  public abstract @Nullable PrometheusDuration getRetentionPeriod();

  /** How often samples are taken. */
  public abstract @Nullable PrometheusDuration getSampleInterval();

  /** Whether samples are kept on a volume. */
  public abstract @Nullable Boolean getEnablePersistentStorage();

  /** The size of that volume, such as {@code 50Gi}. */
  public abstract @Nullable String getStorageSize();

  /** The StorageClass of that volume. */
  public abstract @Nullable String getStorageClassName();

  /** How the components are scraped. */
  public abstract @Nullable ServiceMonitorConfig getServiceMonitor();

  /** The address of a Prometheus to use instead of deploying one. */
  public abstract @Nullable String getExternalPrometheusUrl();

  /** How that Prometheus is checked. */
  public abstract @Nullable HealthProbe getExternalPrometheusHealthProbe();

  /** The label that selects the monitors and rules. */
  public abstract @Nullable String getAccountingLabelKey();

  /** The value of that label. */
  public abstract @Nullable String getAccountingLabelValue();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link PrometheusConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setEnabled(@Nullable Boolean enabled);

    public abstract Builder setInstanceName(@Nullable String instanceName);

    public abstract Builder setRetentionPeriod(@Nullable PrometheusDuration retentionPeriod);

    public abstract Builder setSampleInterval(@Nullable PrometheusDuration sampleInterval);

    public abstract Builder setEnablePersistentStorage(@Nullable Boolean enablePersistentStorage);

    public abstract Builder setStorageSize(@Nullable String storageSize);

    public abstract Builder setStorageClassName(@Nullable String storageClassName);

    public abstract Builder setServiceMonitor(@Nullable ServiceMonitorConfig serviceMonitor);

    public abstract Builder setExternalPrometheusUrl(@Nullable String externalPrometheusUrl);

    public abstract Builder setExternalPrometheusHealthProbe(
        @Nullable HealthProbe externalPrometheusHealthProbe);

    public abstract Builder setAccountingLabelKey(@Nullable String accountingLabelKey);

    public abstract Builder setAccountingLabelValue(@Nullable String accountingLabelValue);

    public abstract PrometheusConfig build();
  }
}
