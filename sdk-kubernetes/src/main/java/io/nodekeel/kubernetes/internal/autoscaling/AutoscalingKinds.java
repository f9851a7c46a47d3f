package io.nodekeel.kubernetes.internal.autoscaling;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.kubernetes.internal.kind.Kind;
import java.util.List;

/** The kinds of the API group. Their classes only name them: objects are read untyped. */
@SuppressWarnings("serial") // The custom resources are never serialized by Java.
public final class AutoscalingKinds {
  public static final Kind<ProvisioningRequestInfo> PROVISIONING_REQUEST =
      Kind.optional(
          ProvisioningRequest.class,
          List.of("v1", "v1beta1"),
          "ProvisioningRequests get no room, and their pods are neither bought for nor moved");

  public static final Kind<CapacityBufferInfo> CAPACITY_BUFFER =
      Kind.optional(
          CapacityBuffer.class, List.of("v1beta1", "v1alpha1"), "CapacityBuffers get no room");

  /** The index key of the objects whose status is ours to write. */
  static final String ANSWERED = "answered";

  @Group("autoscaling.x-k8s.io")
  @Version("v1")
  static final class ProvisioningRequest extends CustomResource<Void, Void> implements Namespaced {}

  @Group("autoscaling.x-k8s.io")
  @Version("v1beta1")
  static final class CapacityBuffer extends CustomResource<Void, Void> implements Namespaced {}

  private AutoscalingKinds() {}
}
