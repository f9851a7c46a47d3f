package io.nodekeel.externalgrpc.internal.protocol;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.StreamObserver;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.externalgrpc.internal.config.BridgeSettings;
import io.nodekeel.externalgrpc.internal.groups.CallDeadline;
import io.nodekeel.externalgrpc.internal.groups.GroupSnapshot;
import io.nodekeel.externalgrpc.internal.groups.ServedGroups;
import io.nodekeel.externalgrpc.internal.wire.CloudProviderGrpc;
import io.nodekeel.externalgrpc.internal.wire.Wire;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The protocol's methods. Only {@code Refresh} and the three changes wait for the cloud. */
public final class ProviderService extends CloudProviderGrpc.CloudProviderImplBase {
  private static final Logger LOG = LoggerFactory.getLogger(ProviderService.class);

  /** How Cluster Autoscaler names the imaginary node whose price it asks for. */
  private static final Pattern TEMPLATE_NAME = Pattern.compile("template-node-for-(.+)-\\d+");

  @FunctionalInterface
  private interface Answer<T> {
    T get() throws CloudException, StatusException;
  }

  private final ServedGroups groups;
  private final String gpuLabel;
  private final Set<String> warnedOfLabel = ConcurrentHashMap.newKeySet();

  public ProviderService(ServedGroups groups, String gpuLabel) {
    this.groups = groups;
    this.gpuLabel = gpuLabel;
  }

  @Override
  public void refresh(Wire.RefreshRequest request, StreamObserver<Wire.RefreshResponse> out) {
    reply(
        out,
        () -> {
          groups.refresh(CallDeadline.ofCall());
          return Wire.RefreshResponse.getDefaultInstance();
        });
  }

  /** The bridge outlives one run of Cluster Autoscaler, so there is nothing to release. */
  @Override
  public void cleanup(Wire.CleanupRequest request, StreamObserver<Wire.CleanupResponse> out) {
    reply(out, Wire.CleanupResponse::getDefaultInstance);
  }

  @Override
  public void nodeGroups(
      Wire.NodeGroupsRequest request, StreamObserver<Wire.NodeGroupsResponse> out) {
    Wire.NodeGroupsResponse.Builder response = Wire.NodeGroupsResponse.newBuilder();
    groups.snapshots().forEach(snapshot -> response.addNodeGroups(Messages.group(snapshot)));
    reply(out, response::build);
  }

  /** A group without an id tells Cluster Autoscaler to leave the node alone. */
  @Override
  public void nodeGroupForNode(
      Wire.NodeGroupForNodeRequest request, StreamObserver<Wire.NodeGroupForNodeResponse> out) {
    Wire.NodeGroup group =
        groups
            .ownerOf(request.getNode().getProviderID())
            .map(Messages::group)
            .orElse(Wire.NodeGroup.getDefaultInstance());
    reply(out, Wire.NodeGroupForNodeResponse.newBuilder().setNodeGroup(group)::build);
  }

  @Override
  public void nodeGroupTargetSize(
      Wire.NodeGroupTargetSizeRequest request,
      StreamObserver<Wire.NodeGroupTargetSizeResponse> out) {
    reply(
        out,
        () ->
            Wire.NodeGroupTargetSizeResponse.newBuilder()
                .setTargetSize(snapshot(request.getId()).state().targetSize())
                .build());
  }

  @Override
  public void nodeGroupNodes(
      Wire.NodeGroupNodesRequest request, StreamObserver<Wire.NodeGroupNodesResponse> out) {
    reply(
        out,
        () ->
            Wire.NodeGroupNodesResponse.newBuilder()
                .addAllInstances(
                    snapshot(request.getId()).instances().stream().map(Messages::instance).toList())
                .build());
  }

  @Override
  public void nodeGroupTemplateNodeInfo(
      Wire.NodeGroupTemplateNodeInfoRequest request,
      StreamObserver<Wire.NodeGroupTemplateNodeInfoResponse> out) {
    String id = request.getId();
    reply(
        out,
        () -> {
          NodeShape shape =
              snapshot(id).state().template().orElseThrow(() -> unknown("a template of " + id));
          if (shape.gpus() > 0 && !shape.labels().containsKey(gpuLabel) && warnedOfLabel.add(id)) {
            LOG.warn(
                "Node group {} has GPUs but not the label {}, so Cluster Autoscaler may buy again"
                    + " while a node's GPUs have yet to appear. Set {} to one of {}",
                id,
                gpuLabel,
                BridgeSettings.GPU_LABEL.key(),
                shape.labels().keySet());
          }
          ByteString node = Messages.template(id, shape);
          return Wire.NodeGroupTemplateNodeInfoResponse.newBuilder()
              .setNodeInfo(node)
              .setNodeBytes(node)
              .build();
        });
  }

  @Override
  public void gPULabel(Wire.GPULabelRequest request, StreamObserver<Wire.GPULabelResponse> out) {
    reply(out, Wire.GPULabelResponse.newBuilder().setLabel(gpuLabel)::build);
  }

  @Override
  public void getAvailableGPUTypes(
      Wire.GetAvailableGPUTypesRequest request,
      StreamObserver<Wire.GetAvailableGPUTypesResponse> out) {
    var response = Wire.GetAvailableGPUTypesResponse.newBuilder();
    for (GroupSnapshot snapshot : groups.snapshots()) {
      snapshot
          .state()
          .template()
          .map(shape -> shape.labels().get(gpuLabel))
          .ifPresent(model -> response.putGpuTypes(model, Any.getDefaultInstance()));
    }
    reply(out, response::build);
  }

  @Override
  public void pricingNodePrice(
      Wire.PricingNodePriceRequest request, StreamObserver<Wire.PricingNodePriceResponse> out) {
    reply(
        out,
        () -> {
          GroupSnapshot group = groupOf(request.getNode());
          double perHour =
              group.state().pricePerHour().orElseThrow(() -> unknown("a price of " + group.id()));
          return Wire.PricingNodePriceResponse.newBuilder()
              .setPrice(perHour * hours(request.getStartTimestamp(), request.getEndTimestamp()))
              .build();
        });
  }

  @Override
  public void pricingPodPrice(
      Wire.PricingPodPriceRequest request, StreamObserver<Wire.PricingPodPriceResponse> out) {
    ByteString pod = request.getPodBytes().isEmpty() ? request.getPod() : request.getPodBytes();
    reply(
        out,
        () -> {
          double perHour =
              PodPrices.perHour(pod, groups.snapshots()).orElseThrow(() -> unknown("any price"));
          return Wire.PricingPodPriceResponse.newBuilder()
              .setPrice(perHour * hours(request.getStartTimestamp(), request.getEndTimestamp()))
              .build();
        });
  }

  @Override
  public void nodeGroupIncreaseSize(
      Wire.NodeGroupIncreaseSizeRequest request,
      StreamObserver<Wire.NodeGroupIncreaseSizeResponse> out) {
    reply(
        out,
        () -> {
          groups.get(request.getId()).grow(request.getDelta(), CallDeadline.ofCall());
          return Wire.NodeGroupIncreaseSizeResponse.getDefaultInstance();
        });
  }

  @Override
  public void nodeGroupDecreaseTargetSize(
      Wire.NodeGroupDecreaseTargetSizeRequest request,
      StreamObserver<Wire.NodeGroupDecreaseTargetSizeResponse> out) {
    reply(
        out,
        () -> {
          groups.get(request.getId()).withdraw(-request.getDelta(), CallDeadline.ofCall());
          return Wire.NodeGroupDecreaseTargetSizeResponse.getDefaultInstance();
        });
  }

  @Override
  public void nodeGroupDeleteNodes(
      Wire.NodeGroupDeleteNodesRequest request,
      StreamObserver<Wire.NodeGroupDeleteNodesResponse> out) {
    Set<String> providerIds =
        request.getNodesList().stream()
            .map(Wire.ExternalGrpcNode::getProviderID)
            .collect(toImmutableSet());
    reply(
        out,
        () -> {
          groups.get(request.getId()).delete(providerIds, CallDeadline.ofCall());
          return Wire.NodeGroupDeleteNodesResponse.getDefaultInstance();
        });
  }

  private GroupSnapshot snapshot(String id) throws CloudException {
    return groups.get(id).current();
  }

  /** A template may be the copy of a node that is long gone, so its name counts first. */
  private GroupSnapshot groupOf(Wire.ExternalGrpcNode node) throws CloudException {
    Matcher template = TEMPLATE_NAME.matcher(node.getName());
    Optional<GroupSnapshot> group =
        template.matches()
            ? Optional.of(snapshot(template.group(1)))
            : groups.ownerOf(node.getProviderID());
    return group.orElseThrow(
        () ->
            new CloudException(
                CloudError.Kind.NOT_FOUND, "node '" + node.getName() + "' is in no node group"));
  }

  /** Older releases state the span in other fields. It is then taken to be an hour. */
  private static double hours(Timestamp start, Timestamp end) {
    return end.getSeconds() == 0 ? 1 : (end.getSeconds() - start.getSeconds()) / 3600.0;
  }

  /** The one status that Cluster Autoscaler takes for "not available" and not for a failure. */
  private static StatusException unknown(String what) {
    return Status.UNIMPLEMENTED.withDescription("the provider does not give " + what).asException();
  }

  private static <T> void reply(StreamObserver<T> out, Answer<T> answer) {
    try {
      out.onNext(answer.get());
      out.onCompleted();
    } catch (CloudException e) {
      out.onError(Messages.status(e.error()).asException());
    } catch (StatusException e) {
      out.onError(e);
    }
  }
}
