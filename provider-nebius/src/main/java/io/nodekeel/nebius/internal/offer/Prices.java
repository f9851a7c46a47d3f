package io.nodekeel.nebius.internal.offer;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.Any;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.BestEffortCache;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.rpc.Project;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchRequest;
import io.nodekeel.nebius.internal.wire.billing.FilterAggregationUnit;
import io.nodekeel.nebius.internal.wire.billing.FilterAggregationUnit.FilterAggregationUnitValue;
import io.nodekeel.nebius.internal.wire.billing.OfferType;
import io.nodekeel.nebius.internal.wire.billing.ResourceCost;
import io.nodekeel.nebius.internal.wire.billing.ResourceSpec;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.compute.AttachedDiskSpec;
import io.nodekeel.nebius.internal.wire.compute.CreateInstanceRequest;
import io.nodekeel.nebius.internal.wire.compute.DiskSpec.DiskType;
import io.nodekeel.nebius.internal.wire.compute.FollowsSpotPriceSpec;
import io.nodekeel.nebius.internal.wire.compute.IPAddress;
import io.nodekeel.nebius.internal.wire.compute.InstanceRecoveryPolicy;
import io.nodekeel.nebius.internal.wire.compute.InstanceSpec;
import io.nodekeel.nebius.internal.wire.compute.NetworkInterfaceSpec;
import io.nodekeel.nebius.internal.wire.compute.OnDemandSpec;
import io.nodekeel.nebius.internal.wire.compute.PreemptibleSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NetworkInterfaceTemplate;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Hourly prices from Nebius's calculator, for the machine and its boot disk. Thread-safe. */
public final class Prices {
  private static final Duration REGULAR_LIFETIME = Duration.ofHours(1);
  private static final Duration SPOT_LIFETIME = Duration.ofMinutes(15);

  /** Which of the calculator's prices to ask for. */
  public enum Kind {
    LIST,
    CONTRACT,
    NONE
  }

  private record Machine(InstanceSpec spec) {
    @Override
    public String toString() {
      return spec.getResources().getPlatform()
          + " "
          + spec.getResources().getPreset()
          + (spec.hasPreemptible() ? " (preemptible)" : "");
    }
  }

  private final NebiusApi api;
  private final Project project;
  private final Kind kind;
  private final BestEffortCache<Machine, Double> regular;
  private final BestEffortCache<Machine, Double> spot;

  Prices(NebiusApi api, Project project, Kind kind, Clock clock) {
    this.api = api;
    this.project = project;
    this.kind = kind;
    regular = BestEffortCache.lasting("price", REGULAR_LIFETIME, this::estimate, clock);
    spot = BestEffortCache.lasting("price", SPOT_LIFETIME, this::estimate, clock);
  }

  /** Throws {@link IllegalArgumentException} unless the text is a number that is not negative. */
  public static double parse(String text) {
    double price = new BigDecimal(text).doubleValue();
    checkArgument(price >= 0 && Double.isFinite(price));
    return price;
  }

  boolean isOn() {
    return kind != Kind.NONE;
  }

  Optional<Double> perHour(NodeTemplate template) throws CloudException {
    return isOn()
        ? (Templates.isSpot(template) ? spot : regular).get(machineOf(template))
        : Optional.empty();
  }

  /** Throws if the calculator gives no price just now. */
  void probe(NodeTemplate template) throws CloudException {
    estimate(machineOf(template));
  }

  /** An instance of the group, with every field that the API marks as required. */
  private static Machine machineOf(NodeTemplate template) {
    InstanceSpec.Builder spec = InstanceSpec.newBuilder();
    spec.getResourcesBuilder()
        .setPlatform(template.getResources().getPlatform())
        .setPreset(template.getResources().getPreset());
    for (NetworkInterfaceTemplate nic : template.getNetworkInterfacesList()) {
      spec.addNetworkInterfaces(
          NetworkInterfaceSpec.newBuilder()
              .setName("eth" + spec.getNetworkInterfacesCount())
              .setSubnetId(nic.getSubnetId())
              .setIpAddress(IPAddress.getDefaultInstance()));
    }
    spec.getBootDiskBuilder()
        .setAttachMode(AttachedDiskSpec.AttachMode.READ_WRITE)
        .getManagedDiskBuilder()
        .setName("boot")
        .getSpecBuilder()
        .setSizeBytes(Allocatable.bytes(template.getBootDisk()))
        .setType(diskTypeOf(template));
    if (!Templates.isSpot(template)) {
      return new Machine(spec.setOnDemand(OnDemandSpec.getDefaultInstance()).build());
    }
    spec.setRecoveryPolicy(InstanceRecoveryPolicy.FAIL)
        .getPreemptibleBuilder()
        .setOnPreemption(PreemptibleSpec.PreemptionPolicy.STOP);
    if (template.hasSpotPricingPolicy()) {
      spec.getSpotPricingPolicyBuilder().setId(template.getSpotPricingPolicy().getId());
    } else {
      spec.setFollowsSpotPrice(FollowsSpotPriceSpec.getDefaultInstance());
    }
    return new Machine(spec.build());
  }

  /** The two services give the same names different numbers. */
  private static DiskType diskTypeOf(NodeTemplate template) {
    return switch (template.getBootDisk().getType()) {
      case NETWORK_HDD -> DiskType.NETWORK_HDD;
      case NETWORK_SSD_IO_M3 -> DiskType.NETWORK_SSD_IO_M3;
      case NETWORK_SSD_NON_REPLICATED -> DiskType.NETWORK_SSD_NON_REPLICATED;
      case NETWORK_SSD, UNSPECIFIED, UNRECOGNIZED -> DiskType.NETWORK_SSD;
    };
  }

  /** If the whole instance is refused, the price of the machine alone is better than none. */
  private Double estimate(Machine machine) throws CloudException {
    InstanceSpec bare = machine.spec().toBuilder().clearNetworkInterfaces().clearBootDisk().build();
    List<ResourceCost> costs =
        api.estimate(requestFor(machine.spec()), requestFor(bare)).getResourceCostsList();
    try {
      checkArgument(!costs.isEmpty());
      return costs.stream()
          .mapToDouble(cost -> parse(cost.getGeneral().getTotal().getCost()))
          .sum();
    } catch (IllegalArgumentException e) {
      throw new CloudException(CloudError.Kind.INVALID, "the calculator's reply holds no price", e);
    }
  }

  private EstimateBatchRequest requestFor(InstanceSpec spec) throws CloudException {
    CreateInstanceRequest instance =
        CreateInstanceRequest.newBuilder()
            .setMetadata(
                ResourceMetadata.newBuilder().setParentId(project.id()).setName("estimate"))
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
    return request.build();
  }
}
