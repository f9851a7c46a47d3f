package io.nodekeel.nebius.internal.group;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.Any;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchRequest;
import io.nodekeel.nebius.internal.wire.billing.FilterAggregationUnit;
import io.nodekeel.nebius.internal.wire.billing.FilterAggregationUnit.FilterAggregationUnitValue;
import io.nodekeel.nebius.internal.wire.billing.OfferType;
import io.nodekeel.nebius.internal.wire.billing.ResourceCost;
import io.nodekeel.nebius.internal.wire.billing.ResourceSpec;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.compute.CreateInstanceRequest;
import io.nodekeel.nebius.internal.wire.compute.InstanceSpec;
import io.nodekeel.nebius.internal.wire.compute.PreemptibleSpec;
import io.nodekeel.nebius.internal.wire.compute.ResourcesSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Hourly prices from Nebius's calculator, for the machine without its disks. Thread-safe. */
final class Prices {
  /** Which of the calculator's prices to ask for. */
  enum Kind {
    LIST,
    CONTRACT,
    NONE
  }

  private record Offer(String platform, String preset, boolean preemptible) {
    @Override
    public String toString() {
      return platform + " " + preset + (preemptible ? " (preemptible)" : "");
    }
  }

  private final NebiusApi api;
  private final Project project;
  private final Kind kind;
  private final BestEffortCache<Offer, Double> known;

  Prices(NebiusApi api, Project project, Kind kind, Clock clock) {
    this.api = api;
    this.project = project;
    this.kind = kind;
    known = new BestEffortCache<>("price", this::estimate, clock);
  }

  Optional<Double> perHour(NodeTemplate template) throws CloudException {
    var resources = template.getResources();
    return kind == Kind.NONE
        ? Optional.empty()
        : known.get(
            new Offer(resources.getPlatform(), resources.getPreset(), template.hasPreemptible()));
  }

  private Double estimate(Offer offer) throws CloudException {
    InstanceSpec.Builder spec =
        InstanceSpec.newBuilder()
            .setResources(
                ResourcesSpec.newBuilder().setPlatform(offer.platform()).setPreset(offer.preset()));
    if (offer.preemptible()) {
      spec.setPreemptible(
          PreemptibleSpec.newBuilder().setOnPreemption(PreemptibleSpec.PreemptionPolicy.STOP));
    }
    CreateInstanceRequest instance =
        CreateInstanceRequest.newBuilder()
            .setMetadata(ResourceMetadata.newBuilder().setParentId(project.id()))
            .setSpec(spec)
            .build();
    EstimateBatchRequest.Builder request =
        EstimateBatchRequest.newBuilder()
            .addResourceSpecs(ResourceSpec.newBuilder().setSpec(Any.pack(instance)))
            .setFilterAggregationUnit(
                FilterAggregationUnit.newBuilder()
                    .addFilterAggregationUnitValues(
                        FilterAggregationUnitValue.FILTER_AGGREGATION_UNIT_HOUR));
    if (kind == Kind.CONTRACT) {
      request.addOfferTypes(OfferType.OFFER_TYPE_CONTRACT_PRICE);
    }
    List<ResourceCost> costs = api.estimate(request.build()).getResourceCostsList();
    try {
      checkArgument(!costs.isEmpty());
      return costs.stream()
          .mapToDouble(cost -> GroupSettings.parsePrice(cost.getGeneral().getTotal().getCost()))
          .sum();
    } catch (IllegalArgumentException e) {
      throw new CloudException(CloudError.Kind.INVALID, "the calculator's reply holds no price", e);
    }
  }
}
