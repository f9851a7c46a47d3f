package io.nodekeel.kubernetes.internal;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.PodShape;

/** Copiers for the fields that the API's own types cannot change. */
public final class Copies {
  private Copies() {}

  public static PodShape withGpus(PodShape shape, GpuRequest gpus) {
    PodShape copy =
        PodShape.of(shape.requests(), gpus)
            .withSelector(shape.selector())
            .withTolerations(shape.tolerations())
            .withHostPorts(shape.hostPorts())
            .withTags(shape.tags())
            .withNeighborRules(shape.neighborRules())
            .withVolumes(shape.volumes());
    copy = shape.deviceClaims().map(copy::withDeviceClaims).orElse(copy);
    return shape.unevaluatedConstraint().map(copy::withUnevaluatedConstraint).orElse(copy);
  }

  public static Node withProviderId(Node node, String providerId) {
    Node.Builder copy =
        Node.builder(node.name(), providerId, node.shape())
            .createdAt(node.createdAt())
            .ready(node.ready())
            .cordoned(node.cordoned())
            .deletionDelayed(node.deletionDelayed())
            .excludedFromLoadBalancers(node.excludedFromLoadBalancers())
            .gpusUnknown(node.gpusUnknown())
            .replacementRequested(node.replacementRequested())
            .conditions(node.conditions())
            .pods(node.pods());
    node.protection().ifPresent(copy::protectedBecause);
    return copy.build();
  }
}
