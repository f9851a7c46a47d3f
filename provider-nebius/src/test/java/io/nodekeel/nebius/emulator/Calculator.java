package io.nodekeel.nebius.emulator;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.StatusRuntimeException;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchRequest;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchResponse;
import io.nodekeel.nebius.internal.wire.billing.FilterAggregationUnit.FilterAggregationUnitValue;
import io.nodekeel.nebius.internal.wire.billing.OfferType;
import io.nodekeel.nebius.internal.wire.billing.ResourceSpec;
import io.nodekeel.nebius.internal.wire.compute.CreateInstanceRequest;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import java.math.BigDecimal;
import java.util.List;

/** Prices instances: at half if preemptible, and a tenth less under contract. */
record Calculator(Cloud cloud) {
  private static final BigDecimal HOURS_IN_A_MONTH = BigDecimal.valueOf(730);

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
    if (cloud.has(Quirk.CALCULATOR_NEEDS_A_FULL_SPEC)
        || instance.getMetadata().getParentId().isEmpty()) {
      throw refusal("is incomplete");
    }
    var resources = instance.getSpec().getResources();
    PresetResources hardware =
        Catalog.hardware(resources.getPlatform(), resources.getPreset())
            .orElseThrow(() -> refusal("has an unknown preset"));
    return Catalog.pricePerHour(resources.getPlatform(), hardware)
        .multiply(new BigDecimal(instance.getSpec().hasPreemptible() ? "0.5" : "1"));
  }

  private StatusRuntimeException refusal(String message) {
    return Errors.thrown(cloud.errors.badRequest("resource_specs", message));
  }
}
