package io.nodekeel.nebius.emulator;

import io.nodekeel.nebius.internal.wire.capacity.ResourceAdvice;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdviceStatus.Availability.DataState;

/** One row of capacity advice. It starts fresh, in the cluster's region, with nothing available. */
public final class AdviceDefinition {
  final ResourceAdvice.Builder message = ResourceAdvice.newBuilder();

  private AdviceDefinition() {}

  public static AdviceDefinition of(String platform, String preset, String fabric) {
    AdviceDefinition row = new AdviceDefinition().region(NebiusEmulator.REGION);
    row.message
        .getSpecBuilder()
        .setFabric(fabric)
        .getComputeInstanceBuilder()
        .setPlatform(platform)
        .getPresetBuilder()
        .setName(preset);
    return row.withState(DataState.DATA_STATE_FRESH);
  }

  public AdviceDefinition region(String region) {
    message.getSpecBuilder().setRegion(region);
    return this;
  }

  public AdviceDefinition available(int reserved, int onDemand, int preemptible) {
    message.getStatusBuilder().getReservedBuilder().setAvailable(reserved);
    message.getStatusBuilder().getOnDemandBuilder().setAvailable(onDemand);
    message.getStatusBuilder().getPreemptibleBuilder().setAvailable(preemptible);
    return this;
  }

  public AdviceDefinition stale() {
    return withState(DataState.DATA_STATE_STALE);
  }

  private AdviceDefinition withState(DataState state) {
    message.getStatusBuilder().getReservedBuilder().setDataState(state);
    message.getStatusBuilder().getOnDemandBuilder().setDataState(state);
    message.getStatusBuilder().getPreemptibleBuilder().setDataState(state);
    return this;
  }
}
