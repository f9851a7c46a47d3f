package io.nodekeel.externalgrpc.internal.protocol;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.externalgrpc.internal.groups.GroupSnapshot;
import io.nodekeel.externalgrpc.internal.wire.Kube;
import io.nodekeel.externalgrpc.internal.wire.Wire;
import io.nodekeel.externalgrpc.internal.wire.Wire.InstanceStatus.InstanceState;
import java.util.Map;
import java.util.TreeMap;

/** Our values in the protocol's terms. */
final class Messages {
  private static final int OUT_OF_RESOURCES = 1;
  private static final int OTHER_ERROR = 99;

  private Messages() {}

  static Wire.NodeGroup group(GroupSnapshot snapshot) {
    return Wire.NodeGroup.newBuilder()
        .setId(snapshot.id())
        .setMinSize(snapshot.minSize())
        .setMaxSize(snapshot.maxSize())
        .setDebug(snapshot.id() + ": " + snapshot.state())
        .build();
  }

  static Wire.Instance instance(Instance instance) {
    Wire.InstanceStatus.Builder status =
        Wire.InstanceStatus.newBuilder()
            .setInstanceState(
                switch (instance.state()) {
                  case CREATING -> InstanceState.instanceCreating;
                  case RUNNING, STOPPED, REPAIRING -> InstanceState.instanceRunning;
                  case DELETING -> InstanceState.instanceDeleting;
                });
    instance.error().map(Messages::error).ifPresent(status::setErrorInfo);
    return Wire.Instance.newBuilder().setId(instance.providerId()).setStatus(status).build();
  }

  /** A new node, in Kubernetes' own binary form. */
  static ByteString template(String groupId, NodeShape shape) {
    Map<String, String> amounts =
        new TreeMap<>(Maps.transformValues(shape.allocatable().extended(), String::valueOf));
    amounts.put("cpu", shape.allocatable().cpuMillis() + "m");
    amounts.put("memory", Long.toString(shape.allocatable().memoryBytes()));
    amounts.put("pods", Integer.toString(shape.maxPods()));
    // The protocol has no place for ResourceSlices, and "dra" names no resource.
    if (shape.gpus() > 0 && !shape.gpuResource().equals(GpuRequest.DRA)) {
      amounts.put(shape.gpuResource(), Integer.toString(shape.gpus()));
    }
    Map<String, Kube.Quantity> resources =
        Maps.transformValues(amounts, text -> Kube.Quantity.newBuilder().setString(text).build());

    Kube.Node.Builder node = Kube.Node.newBuilder();
    node.getMetadataBuilder().setName(groupId + "-template").putAllLabels(shape.labels());
    shape
        .taints()
        .forEach(
            taint ->
                node.getSpecBuilder()
                    .addTaintsBuilder()
                    .setKey(taint.key())
                    .setValue(taint.value())
                    .setEffect(taint.effect().toString()));
    node.getStatusBuilder()
        .putAllCapacity(resources)
        .putAllAllocatable(resources)
        .addConditionsBuilder()
        .setType("Ready")
        .setStatus("True");
    return node.build().toByteString();
  }

  static Status status(CloudError error) {
    Status status =
        switch (error.kind()) {
          case OUT_OF_CAPACITY, QUOTA -> Status.RESOURCE_EXHAUSTED;
          case THROTTLED, TRANSIENT -> Status.UNAVAILABLE;
          case CONFLICT -> Status.ABORTED;
          case NOT_FOUND -> Status.NOT_FOUND;
          case DENIED -> Status.PERMISSION_DENIED;
          case INVALID -> Status.INVALID_ARGUMENT;
        };
    return status.withDescription(error.toString());
  }

  private static Wire.InstanceErrorInfo error(CloudError error) {
    boolean shortage =
        error.kind() == CloudError.Kind.OUT_OF_CAPACITY || error.kind() == CloudError.Kind.QUOTA;
    return Wire.InstanceErrorInfo.newBuilder()
        .setErrorCode(error.kind().name())
        .setErrorMessage(error.message())
        .setInstanceErrorClass(shortage ? OUT_OF_RESOURCES : OTHER_ERROR)
        .build();
  }
}
