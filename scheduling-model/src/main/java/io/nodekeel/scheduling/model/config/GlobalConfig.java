package io.nodekeel.scheduling.model.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.Toleration;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Settings that all components share. */
@AutoValue
public abstract class GlobalConfig extends KaiValue {

  GlobalConfig() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_GlobalConfig.Builder()
        .setNamespaceLabelSelector(Map.of())
        .setPodLabelSelector(Map.of())
        .setAdditionalImagePullSecrets(List.of())
        .setNodeSelector(Map.of())
        .setTolerations(List.of())
        .setDaemonsetsTolerations(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static GlobalConfig fromJson(Builder builder) {
    return builder.build();
  }

  /** The {@code schedulerName} of the pods that KAI schedules. */
  public abstract @Nullable String getSchedulerName();

  /** The label that names a workload's queue. */
  public abstract @Nullable String getQueueLabelKey();

  /** The label that assigns nodes, pod groups and queues to a shard. */
  public abstract @Nullable String getNodePoolLabelKey();

  /** Selects the namespaces that the webhooks and the pod-grouper handle. */
  @OmitEmpty
  public abstract ImmutableMap<String, String> getNamespaceLabelSelector();

  /** Selects the pods that the webhooks and the pod-grouper handle. */
  @OmitEmpty
  public abstract ImmutableMap<String, String> getPodLabelSelector();

  /** The replicas of a component that does not say. */
  public abstract @Nullable Integer getReplicaCount();

  /** The vertical autoscaling of a component that does not say. */
  public abstract @Nullable VpaSpec getVpa();

  /** Whether the cluster is OpenShift. */
  public abstract @Nullable Boolean getOpenshift();

  /** Whether the components log JSON. */
  public abstract @Nullable Boolean getJsonLog();

  /** The security context of the components' containers; see {@link #effectiveSecurityContext}. */
  public abstract @Nullable SecurityContext getSecurityContext();

  /** The name of one pull secret. KAI has deprecated it for {@code additionalImagePullSecrets}. */
  public abstract @Nullable String getImagesPullSecret();

  /** The names of the pull secrets. */
  @OmitEmpty
  public abstract ImmutableList<String> getAdditionalImagePullSecrets();

  /** The affinity of the components' pods. */
  public abstract @Nullable Affinity getAffinity();

  /** Whether replicas of one component must be on different nodes. */
  public abstract @Nullable Boolean getRequireDefaultPodAntiAffinityTerm();

  /** The node selector of the components' pods. */
  @OmitEmpty
  public abstract ImmutableMap<String, String> getNodeSelector();

  /** The tolerations of the components' pods. */
  @OmitEmpty
  public abstract ImmutableList<Toleration> getTolerations();

  /** Further tolerations for DaemonSets. */
  @OmitEmpty
  public abstract ImmutableList<Toleration> getDaemonsetsTolerations();

  /** The PriorityClass of the components' pods. Added in API v0.1.2. */
  public abstract @Nullable String getPriorityClassName();

  /** The security context that the operator applies: none on OpenShift, which assigns its own. */
  public final Optional<SecurityContext> effectiveSecurityContext() {
    return Objects.equals(getOpenshift(), true)
        ? Optional.empty()
        : Optional.ofNullable(getSecurityContext());
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link GlobalConfig}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setSchedulerName(@Nullable String schedulerName);

    public abstract Builder setQueueLabelKey(@Nullable String queueLabelKey);

    public abstract Builder setNodePoolLabelKey(@Nullable String nodePoolLabelKey);

    @OmitEmpty
    public abstract Builder setNamespaceLabelSelector(Map<String, String> namespaceLabelSelector);

    @OmitEmpty
    public abstract Builder setPodLabelSelector(Map<String, String> podLabelSelector);

    public abstract Builder setReplicaCount(@Nullable Integer replicaCount);

    public abstract Builder setVpa(@Nullable VpaSpec vpa);

    public abstract Builder setOpenshift(@Nullable Boolean openshift);

    public abstract Builder setJsonLog(@Nullable Boolean jsonLog);

    public abstract Builder setSecurityContext(@Nullable SecurityContext securityContext);

    public abstract Builder setImagesPullSecret(@Nullable String imagesPullSecret);

    @OmitEmpty
    public abstract Builder setAdditionalImagePullSecrets(List<String> additionalImagePullSecrets);

    public abstract Builder setAffinity(@Nullable Affinity affinity);

    public abstract Builder setRequireDefaultPodAntiAffinityTerm(
        @Nullable Boolean requireDefaultPodAntiAffinityTerm);

    @OmitEmpty
    public abstract Builder setNodeSelector(Map<String, String> nodeSelector);

    @OmitEmpty
    public abstract Builder setTolerations(List<Toleration> tolerations);

    @OmitEmpty
    public abstract Builder setDaemonsetsTolerations(List<Toleration> daemonsetsTolerations);

    public abstract Builder setPriorityClassName(@Nullable String priorityClassName);

    public abstract GlobalConfig build();
  }
}
