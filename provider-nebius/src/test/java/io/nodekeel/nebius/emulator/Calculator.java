package io.nodekeel.nebius.emulator;

import com.google.common.collect.ImmutableMap;
import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.StatusRuntimeException;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchRequest;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchResponse;
import io.nodekeel.nebius.internal.wire.billing.FilterAggregationUnit.FilterAggregationUnitValue;
import io.nodekeel.nebius.internal.wire.billing.OfferType;
import io.nodekeel.nebius.internal.wire.billing.ResourceSpec;
import io.nodekeel.nebius.internal.wire.compute.CreateInstanceRequest;
import io.nodekeel.nebius.internal.wire.compute.DiskSpec;
import io.nodekeel.nebius.internal.wire.compute.DiskSpec.DiskType;
import io.nodekeel.nebius.internal.wire.compute.InstanceRecoveryPolicy;
import io.nodekeel.nebius.internal.wire.compute.InstanceSpec;
import io.nodekeel.nebius.internal.wire.compute.ManagedDisk;
import io.nodekeel.nebius.internal.wire.compute.NetworkInterfaceSpec;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import java.math.BigDecimal;
import java.util.List;

/** Prices instances and their boot disks, at a tenth less under contract. */
record Calculator(Cloud cloud) {
  private static final BigDecimal HOURS_IN_A_MONTH = BigDecimal.valueOf(730);
  private static final ImmutableMap<DiskType, BigDecimal> PER_GIB_HOUR =
      ImmutableMap.of(
          DiskType.NETWORK_SSD,
          new BigDecimal("0.0001"),
          DiskType.NETWORK_HDD,
          new BigDecimal("0.00006"),
          DiskType.NETWORK_SSD_NON_REPLICATED,
          new BigDecimal("0.00007"),
          DiskType.NETWORK_SSD_IO_M3,
          new BigDecimal("0.00016"));

  EstimateBatchResponse estimate(EstimateBatchRequest request) {
    boolean hourlyOnly =
        request
            .getFilterAggregationUnit()
            .getFilterAggregationUnitValuesList()
            .equals(List.of(FilterAggregationUnitValue.FILTER_AGGREGATION_UNIT_HOUR));
    boolean contract = request.getOfferTypesList().contains(OfferType.OFFER_TYPE_CONTRACT_PRICE);
    EstimateBatchResponse.Builder reply = EstimateBatchResponse.newBuilder();
    for (ResourceSpec resource : request.getResourceSpecsList()) {
      BigDecimal hourly =
          priceOf(resource.getSpec()).multiply(new BigDecimal(contract ? "0.9" : "1"));
      for (BigDecimal cost :
          hourlyOnly ? List.of(hourly) : List.of(hourly, hourly.multiply(HOURS_IN_A_MONTH))) {
        reply
            .addResourceCostsBuilder()
            .getGeneralBuilder()
            .getTotalBuilder()
            .setCost(cost.toPlainString());
      }
    }
    return reply.build();
  }

  private BigDecimal priceOf(Any packed) {
    CreateInstanceRequest instance;
    try {
      instance = packed.unpack(CreateInstanceRequest.class);
    } catch (InvalidProtocolBufferException e) {
      throw refusal("is of a type that has no price");
    }
    InstanceSpec spec = instance.getSpec();
    require(!instance.getMetadata().getParentId().isEmpty(), "has no parent");
    if (cloud.has(Quirk.CALCULATOR_REFUSES_DISKS)) {
      require(!spec.hasBootDisk(), "has a disk, which is priced apart");
    } else {
      validate(spec);
    }
    var resources = spec.getResources();
    PresetResources hardware =
        Catalog.hardware(resources.getPlatform(), resources.getPreset())
            .orElseThrow(() -> refusal("has an unknown preset"));
    DiskSpec disk = spec.getBootDisk().getManagedDisk().getSpec();
    return Catalog.pricePerHour(resources.getPlatform(), hardware)
        .multiply(spec.hasPreemptible() ? cloud.market.spotShare : BigDecimal.ONE)
        .add(
            PER_GIB_HOUR
                .getOrDefault(disk.getType(), BigDecimal.ZERO)
                .multiply(BigDecimal.valueOf(disk.getSizeBytes() >> 30)));
  }

  /** The fields that the API marks as required, and what a new preemptible instance needs. */
  private void validate(InstanceSpec spec) {
    require(spec.getNetworkInterfacesCount() > 0, "has no network interface");
    for (NetworkInterfaceSpec nic : spec.getNetworkInterfacesList()) {
      require(
          !nic.getSubnetId().isEmpty() && !nic.getName().isEmpty() && nic.hasIpAddress(),
          "has an incomplete network interface");
    }
    ManagedDisk disk = spec.getBootDisk().getManagedDisk();
    require(
        spec.getBootDisk().getAttachModeValue() != 0
            && !disk.getName().isEmpty()
            && disk.getSpec().hasSizeBytes()
            && disk.getSpec().getTypeValue() != 0,
        "has no complete boot disk");
    require(
        disk.getSpec().hasSourceImageId() || !cloud.has(Quirk.CALCULATOR_NEEDS_A_FULL_SPEC),
        "has no image");
    require(
        spec.hasPreemptible() == (spec.hasFollowsSpotPrice() || spec.hasSpotPricingPolicy()),
        "has the wrong pricing model");
    require(
        !spec.hasPreemptible() || spec.getRecoveryPolicy() == InstanceRecoveryPolicy.FAIL,
        "is preemptible, and would be recovered");
    if (spec.hasSpotPricingPolicy()) {
      cloud.existing(cloud.market.blockedByPolicy, spec.getSpotPricingPolicy().getId());
    }
  }

  private void require(boolean valid, String message) {
    if (!valid) {
      throw refusal(message);
    }
  }

  private StatusRuntimeException refusal(String message) {
    return Errors.thrown(cloud.errors.badRequest("resource_specs", message));
  }
}
