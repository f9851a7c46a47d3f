package io.nodekeel.externalgrpc.internal.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.Quantities;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.externalgrpc.internal.groups.GroupSnapshot;
import io.nodekeel.externalgrpc.internal.wire.Kube;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What a pod would cost on a machine cut to its size. The price expander divides the price of nodes
 * by that of their pods, so the proportions matter more than the level.
 */
final class PodPrices {
  /**
   * The price of a GPU in CPUs, the weight that the default policy uses for a group without a
   * price.
   */
  private static final double GPU_WEIGHT = 50;

  private static final double BYTE_WEIGHT = 0.15 / (1 << 30);

  private PodPrices() {}

  /** At the best rate of any group; empty if no group has both a price and a template. */
  static OptionalDouble perHour(ByteString pod, List<GroupSnapshot> groups) throws CloudException {
    double weight = weight(pod);
    return groups.stream()
        .map(GroupSnapshot::state)
        .flatMapToDouble(group -> rate(group).stream())
        .map(rate -> rate * weight)
        .min();
  }

  /** A reserved group may be free, which would make every pod worthless. */
  private static OptionalDouble rate(GroupState group) {
    double price = group.pricePerHour().orElse(0);
    double weight = group.template().map(PodPrices::weight).orElse(0.0);
    return price > 0 && weight > 0 ? OptionalDouble.of(price / weight) : OptionalDouble.empty();
  }

  private static double weight(NodeShape node) {
    return node.allocatable().cpuMillis() / 1000.0
        + node.allocatable().memoryBytes() * BYTE_WEIGHT
        + node.gpus() * GPU_WEIGHT;
  }

  private static double weight(ByteString pod) throws CloudException {
    double weight = 0;
    try {
      for (Kube.Pod.Container container : Kube.Pod.parseFrom(pod).getSpec().getContainersList()) {
        for (var request : container.getResources().getRequestsMap().entrySet()) {
          weight += unitWeight(request.getKey()) * amount(request.getValue().getString());
        }
      }
    } catch (InvalidProtocolBufferException e) {
      throw new CloudException(CloudError.Kind.INVALID, "the pod is not Kubernetes protobuf", e);
    }
    return weight;
  }

  private static double unitWeight(String resource) {
    return switch (resource) {
      case "cpu" -> 1;
      case "memory" -> BYTE_WEIGHT;
      default -> resource.endsWith("/gpu") ? GPU_WEIGHT : 0;
    };
  }

  static double amount(String quantity) throws CloudException {
    double amount =
        Quantities.parse(quantity)
            .orElseThrow(
                () ->
                    new CloudException(
                        CloudError.Kind.INVALID, "'" + quantity + "' is not a quantity"))
            .doubleValue();
    // Kubernetes' own limit, under which no sum of requests is infinite.
    if (amount > 0x1p63) {
      throw new CloudException(
          CloudError.Kind.INVALID, "the quantity '" + quantity + "' is too large");
    }
    return amount;
  }
}
