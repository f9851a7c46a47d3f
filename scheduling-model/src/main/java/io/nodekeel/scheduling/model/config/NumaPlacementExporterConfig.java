package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Toleration;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings of the NUMA placement exporter. */
@AutoValue
public abstract class NumaPlacementExporterConfig extends KaiValue {

  NumaPlacementExporterConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_NumaPlacementExporterConfig.Builder()
        .setNodeSelector(Map.of())
        .setTolerations(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static NumaPlacementExporterConfig fromJson(Builder builder) {
    return builder.build();
  }

  /**
   * How it is deployed. With {@code enabled} absent, it runs if some shard uses the NUMA plugin.
   */
  public abstract @Nullable ServiceConfig getService();

  /** The nodes on which it runs. The global selector does not apply. */
  @OmitEmpty
  public abstract ImmutableMap<String, String> getNodeSelector();

  /** Its tolerations, besides the global ones for DaemonSets. */
  @OmitEmpty
  public abstract ImmutableList<Toleration> getTolerations();

  /** How often it asks the kubelet. */
  public abstract @Nullable GoDuration getPollInterval();

  /** How often it repairs its annotations. Zero means never. */
  public abstract @Nullable GoDuration getDriftResyncInterval();

  /** The host directory with the kubelet's pod-resources socket. */
  public abstract @Nullable String getPodResourcesHostPath();

  /** The path of that socket. */
  public abstract @Nullable String getPodResourcesSocket();

  /** The host's sysfs directory. */
  public abstract @Nullable String getSysfsHostPath();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link NumaPlacementExporterConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setService(@Nullable ServiceConfig service);

    @OmitEmpty
    public abstract Builder setNodeSelector(Map<String, String> nodeSelector);

    @OmitEmpty
    public abstract Builder setTolerations(List<Toleration> tolerations);

    public abstract Builder setPollInterval(@Nullable GoDuration pollInterval);

    public abstract Builder setDriftResyncInterval(@Nullable GoDuration driftResyncInterval);

    public abstract Builder setPodResourcesHostPath(@Nullable String podResourcesHostPath);

    public abstract Builder setPodResourcesSocket(@Nullable String podResourcesSocket);

    public abstract Builder setSysfsHostPath(@Nullable String sysfsHostPath);

    public abstract NumaPlacementExporterConfig build();
  }
}
