package io.nodekeel.externalgrpc.internal.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.nodekeel.api.internal.Quantities;
import io.nodekeel.api.internal.price.ResourcePrices;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.externalgrpc.internal.groups.GroupSnapshot;
import io.nodekeel.externalgrpc.internal.wire.Kube;
import java.util.List;
import java.util.OptionalDouble;

/** The {@link ResourcePrices} of a pod that Cluster Autoscaler sends. */
final class PodPrices {
  private PodPrices() {}

  /** At the best rate of any group; empty if no group has both a price and a template. */
  static OptionalDouble perHour(ByteString pod, List<GroupSnapshot> groups) throws CloudException {
    double weight = weight(pod);
    return groups.stream()
        .map(GroupSnapshot::state)
        .flatMapToDouble(
            group -> ResourcePrices.rate(group.pricePerHour(), group.template()).stream())
        .map(rate -> rate * weight)
        .min();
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
      case "memory" -> ResourcePrices.BYTE_WEIGHT;
      default -> resource.endsWith("/gpu") ? ResourcePrices.GPU_WEIGHT : 0;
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
