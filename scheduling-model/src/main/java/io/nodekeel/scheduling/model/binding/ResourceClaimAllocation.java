package io.nodekeel.scheduling.model.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.fabric8.kubernetes.api.model.resource.v1.AllocationResult;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The devices chosen for one DRA claim. */
@AutoValue
public abstract class ResourceClaimAllocation extends KaiValue {

  ResourceClaimAllocation() {}

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_ResourceClaimAllocation.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ResourceClaimAllocation fromJson(Builder builder) {
    return builder.build();
  }

  /** The name of the entry in the pod's {@code resourceClaims}. */
  public abstract @Nullable String getName();

  /** What the binder writes to the claim's status. */
  public abstract @Nullable AllocationResult getAllocation();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link ResourceClaimAllocation}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setName(@Nullable String name);

    public abstract Builder setAllocation(@Nullable AllocationResult allocation);

    public abstract ResourceClaimAllocation build();
  }
}
