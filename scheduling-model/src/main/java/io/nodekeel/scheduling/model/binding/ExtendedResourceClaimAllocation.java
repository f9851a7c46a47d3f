package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.ContainerExtendedResourceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.AllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.nodekeel.scheduling.internal.OmitEmpty;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The claim that the binder makes for extended resources that a DRA driver provides. */
@AutoValue
public abstract class ExtendedResourceClaimAllocation extends KaiValue {

  ExtendedResourceClaimAllocation() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ExtendedResourceClaimAllocation.Builder()
        .setDeviceRequests(List.of())
        .setContainerMappings(List.of())
        .setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ExtendedResourceClaimAllocation fromJson(Builder builder) {
    return builder.build();
  }

  /** What the binder writes to the claim's status. */
  public abstract @Nullable AllocationResult getAllocation();

  /** What the binder writes to the claim's spec. */
  @OmitEmpty
  public abstract ImmutableList<DeviceRequest> getDeviceRequests();

  /** Which request serves which container's resource. */
  @OmitEmpty
  public abstract ImmutableList<ContainerExtendedResourceRequest> getContainerMappings();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ExtendedResourceClaimAllocation}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setAllocation(@Nullable AllocationResult allocation);

    @OmitEmpty
    public abstract Builder setDeviceRequests(List<DeviceRequest> deviceRequests);

    @OmitEmpty
    public abstract Builder setContainerMappings(
        List<ContainerExtendedResourceRequest> containerMappings);

    public abstract ExtendedResourceClaimAllocation build();
  }
}
