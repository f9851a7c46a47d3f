package io.nodekeel.scheduling.model.binding;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a pod goes, and which devices it gets there. */
@AutoValue
public abstract class BindRequestSpec extends KaiValue {

  BindRequestSpec() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_BindRequestSpec.Builder()
        .setSelectedGpuGroups(List.of())
        .setSelectedFractionalGpuGroups(List.of())
        .setResourceClaimAllocations(List.of())
        .setPredictedNumaZones(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static BindRequestSpec fromJson(Builder builder) {
    return builder.build();
  }

  /** The pod, in the namespace of the request. */
  public abstract @Nullable String getPodName();

  /** The node. */
  public abstract @Nullable String getSelectedNode();

  /** The form in which the pod gets GPUs. */
  public abstract @Nullable ReceivedResourceType getReceivedResourceType();

  /** How many GPUs it gets, and what part of each. */
  @JsonProperty("receivedGPU")
  public abstract @Nullable ReceivedGpu getReceivedGpu();

  /**
   * The shared devices, in the form used before API v0.1.4. {@link #gpuGroups} reads both forms.
   */
  @JsonProperty("selectedGPUGroups")
  @OmitEmpty
  public abstract ImmutableList<String> getSelectedGpuGroups();

  /** The shared devices. Added in API v0.1.4. */
  @OmitEmpty
  public abstract ImmutableList<FractionalGpuGroup> getSelectedFractionalGpuGroups();

  /** The devices chosen for the pod's DRA claims. */
  @OmitEmpty
  public abstract ImmutableList<ResourceClaimAllocation> getResourceClaimAllocations();

  /** The DRA devices chosen for extended-resource requests. Added in API v0.1.2. */
  public abstract @Nullable ExtendedResourceClaimAllocation getExtendedResourceClaimAllocation();

  /** Where on the node the scheduler expects the pod's resources to be. */
  @JsonProperty("predictedNUMAZones")
  @OmitEmpty
  public abstract ImmutableList<NumaZonePlacement> getPredictedNumaZones();

  /** How many attempts may fail. If it is absent, the first failure is final. */
  public abstract @Nullable Integer getBackoffLimit();

  /**
   * The shared devices from whichever field the scheduler wrote, with time slicing where no mode is
   * given.
   */
  public final ImmutableList<FractionalGpuGroup> gpuGroups() {
    Stream<FractionalGpuGroup.Builder> groups =
        getSelectedFractionalGpuGroups().isEmpty()
            ? getSelectedGpuGroups().stream().map(id -> FractionalGpuGroup.builder().setId(id))
            : getSelectedFractionalGpuGroups().stream().map(FractionalGpuGroup::toBuilder);
    return groups.map(group -> group.build().withDefaults()).collect(toImmutableList());
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link BindRequestSpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setPodName(@Nullable String podName);

    public abstract Builder setSelectedNode(@Nullable String selectedNode);

    public abstract Builder setReceivedResourceType(
        @Nullable ReceivedResourceType receivedResourceType);

    @JsonProperty("receivedGPU")
    public abstract Builder setReceivedGpu(@Nullable ReceivedGpu receivedGpu);

    @JsonProperty("selectedGPUGroups")
    @OmitEmpty
    public abstract Builder setSelectedGpuGroups(List<String> selectedGpuGroups);

    @OmitEmpty
    public abstract Builder setSelectedFractionalGpuGroups(
        List<FractionalGpuGroup> selectedFractionalGpuGroups);

    @OmitEmpty
    public abstract Builder setResourceClaimAllocations(
        List<ResourceClaimAllocation> resourceClaimAllocations);

    public abstract Builder setExtendedResourceClaimAllocation(
        @Nullable ExtendedResourceClaimAllocation extendedResourceClaimAllocation);

    @JsonProperty("predictedNUMAZones")
    @OmitEmpty
    public abstract Builder setPredictedNumaZones(List<NumaZonePlacement> predictedNumaZones);

    public abstract Builder setBackoffLimit(@Nullable Integer backoffLimit);

    public abstract BindRequestSpec build();
  }
}
