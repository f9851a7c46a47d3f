package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of a KAI installation. */
@AutoValue
public abstract class ConfigSpec extends KaiValue {

  ConfigSpec() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ConfigSpec.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ConfigSpec fromJson(Builder builder) {
    return builder.build();
  }

  /** The namespace of the components. */
  public abstract @Nullable String getNamespace();

  /** What all components share. */
  public abstract @Nullable GlobalConfig getGlobal();

  /** The schedulers of all shards. */
  public abstract @Nullable SchedulerConfig getScheduler();

  /** The binder, which carries out bind requests. */
  public abstract @Nullable BinderConfig getBinder();

  /** The admission webhooks for pods. */
  public abstract @Nullable AdmissionConfig getAdmission();

  /** The pod-grouper, which makes pod groups for workloads. */
  public abstract @Nullable PodGrouperConfig getPodGrouper();

  /** The controller that keeps the status of pod groups. */
  public abstract @Nullable PodGroupControllerConfig getPodGroupController();

  /** The controller that keeps the status of queues. */
  public abstract @Nullable QueueControllerConfig getQueueController();

  /** The component that shows shared-GPU demand to Cluster Autoscaler. */
  public abstract @Nullable NodeScaleAdjusterConfig getNodeScaleAdjuster();

  /** The DaemonSet that reports where on a node pods really are. */
  public abstract @Nullable NumaPlacementExporterConfig getNumaPlacementExporter();

  /** The Prometheus that records usage. */
  public abstract @Nullable PrometheusConfig getPrometheus();

  /** As {@link #withDefaults(Map)}, with the environment of this process. */
  public final ConfigSpec withDefaults() {
    return withDefaults(System.getenv());
  }

  /**
   * This spec as the operator completes it. Missing parts are created, and only unset fields are
   * filled.
   *
   * @param environment gives the default image repository and tag, as {@code MS_REPOSITORY} and
   *     {@code MS_TAG}
   */
  public final ConfigSpec withDefaults(Map<String, String> environment) {
    return ConfigDefaults.apply(this, environment);
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ConfigSpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setNamespace(@Nullable String namespace);

    public abstract Builder setGlobal(@Nullable GlobalConfig global);

    public abstract Builder setScheduler(@Nullable SchedulerConfig scheduler);

    public abstract Builder setBinder(@Nullable BinderConfig binder);

    public abstract Builder setAdmission(@Nullable AdmissionConfig admission);

    public abstract Builder setPodGrouper(@Nullable PodGrouperConfig podGrouper);

    public abstract Builder setPodGroupController(
        @Nullable PodGroupControllerConfig podGroupController);

    public abstract Builder setQueueController(@Nullable QueueControllerConfig queueController);

    public abstract Builder setNodeScaleAdjuster(
        @Nullable NodeScaleAdjusterConfig nodeScaleAdjuster);

    public abstract Builder setNumaPlacementExporter(
        @Nullable NumaPlacementExporterConfig numaPlacementExporter);

    public abstract Builder setPrometheus(@Nullable PrometheusConfig prometheus);

    public abstract ConfigSpec build();
  }
}
