package io.nodekeel.nebius.internal.rpc;

import com.google.common.collect.Iterables;
import com.google.protobuf.Message;
import com.google.rpc.Code;
import io.grpc.MethodDescriptor;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.wire.billing.CalculatorServiceGrpc;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchRequest;
import io.nodekeel.nebius.internal.wire.billing.EstimateBatchResponse;
import io.nodekeel.nebius.internal.wire.common.GetByNameRequest;
import io.nodekeel.nebius.internal.wire.common.GetOperationRequest;
import io.nodekeel.nebius.internal.wire.common.ListOperationsRequest;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.common.OperationServiceGrpc;
import io.nodekeel.nebius.internal.wire.common.PreflightCheckContext;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.compute.BatchGetRequest;
import io.nodekeel.nebius.internal.wire.compute.BatchGetResponse;
import io.nodekeel.nebius.internal.wire.compute.DeleteInstanceRequest;
import io.nodekeel.nebius.internal.wire.compute.Instance;
import io.nodekeel.nebius.internal.wire.compute.InstanceServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.ListInstancesRequest;
import io.nodekeel.nebius.internal.wire.compute.Platform;
import io.nodekeel.nebius.internal.wire.compute.PlatformServiceGrpc;
import io.nodekeel.nebius.internal.wire.mk8s.Cluster;
import io.nodekeel.nebius.internal.wire.mk8s.ClusterServiceGrpc;
import io.nodekeel.nebius.internal.wire.mk8s.GetClusterRequest;
import io.nodekeel.nebius.internal.wire.mk8s.GetNodeGroupRequest;
import io.nodekeel.nebius.internal.wire.mk8s.ListNodeGroupsRequest;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroup;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupServiceGrpc;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.PreflightCheckNodeGroupRequest;
import io.nodekeel.nebius.internal.wire.mk8s.PreflightCheckNodeGroupResponse;
import io.nodekeel.nebius.internal.wire.mk8s.UpdateNodeGroupRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** The calls that the provider makes. A listing is whole or it is an exception. Thread-safe. */
public final class NebiusApi {
  private static final int PAGE_SIZE = 500;
  private static final int LARGEST_BATCH = 1000;

  private final Transport transport;
  private final TokenSource tokens;

  public NebiusApi(Transport transport, TokenSource tokens) {
    this.transport = transport;
    this.tokens = tokens;
  }

  /** The calls that scaling can do without. */
  public OptionalApi optional() {
    return new OptionalApi(this);
  }

  public Cluster cluster(String id) throws CloudException {
    var request = GetClusterRequest.newBuilder().setId(id).build();
    return call(Rpc.of(Host.MK8S, ClusterServiceGrpc.getGetMethod(), request));
  }

  public NodeGroup group(String id) throws CloudException {
    var request = GetNodeGroupRequest.newBuilder().setId(id).build();
    return call(Rpc.of(Host.MK8S, NodeGroupServiceGrpc.getGetMethod(), request));
  }

  public void listGroups(String clusterId, Consumer<NodeGroup> each) throws CloudException {
    list(
        Host.MK8S,
        NodeGroupServiceGrpc.getListMethod(),
        (token, size) ->
            ListNodeGroupsRequest.newBuilder()
                .setParentId(clusterId)
                .setPageToken(token)
                .setPageSize(size)
                .build(),
        page -> {
          page.getItemsList().forEach(each);
          return page.getNextPageToken();
        });
  }

  /** Sends {@code sparse}, or {@code whole} if the service does not take a partial spec. */
  public Operation updateGroup(
      UpdateNodeGroupRequest sparse, UpdateNodeGroupRequest whole, String resetMask, String key)
      throws CloudException {
    return call(
        Rpc.of(Host.MK8S, NodeGroupServiceGrpc.getUpdateMethod(), sparse)
            .orElse(whole)
            .changing(key, resetMask));
  }

  /** Asks whether the group could be given this spec, and changes nothing. */
  public PreflightCheckNodeGroupResponse preflightUpdate(
      ResourceMetadata metadata, NodeGroupSpec spec) throws CloudException {
    var request =
        PreflightCheckNodeGroupRequest.newBuilder()
            .setContext(
                PreflightCheckContext.newBuilder().setAction(PreflightCheckContext.Action.UPDATE))
            .setMetadata(metadata)
            .setSpec(spec)
            .build();
    return call(Rpc.of(Host.MK8S, NodeGroupServiceGrpc.getPreflightCheckMethod(), request));
  }

  /** An operation must be read on the host that started it. */
  public Operation operation(Host host, String id) throws CloudException {
    var request = GetOperationRequest.newBuilder().setId(id).build();
    return call(Rpc.of(host, OperationServiceGrpc.getGetMethod(), request));
  }

  public Optional<Operation> runningOperation(String groupId) throws CloudException {
    List<Operation> running = new ArrayList<>();
    list(
        Host.MK8S,
        OperationServiceGrpc.getListMethod(),
        (token, size) ->
            ListOperationsRequest.newBuilder()
                .setResourceId(groupId)
                .setPageToken(token)
                .setPageSize(size)
                .build(),
        page -> {
          page.getOperationsList().stream().filter(one -> !one.hasStatus()).forEach(running::add);
          return running.isEmpty() ? page.getNextPageToken() : "";
        });
    return running.stream().findFirst();
  }

  /** Hands instances over page by page, so that their cloud-init texts are not all held at once. */
  public void listInstances(String projectId, Consumer<Instance> each) throws CloudException {
    list(
        Host.COMPUTE,
        InstanceServiceGrpc.getListMethod(),
        (token, size) ->
            ListInstancesRequest.newBuilder()
                .setParentId(projectId)
                .setPageToken(token)
                .setPageSize(size)
                .build(),
        page -> {
          page.getItemsList().forEach(each);
          return page.getNextPageToken();
        });
  }

  /** Hands over those of the instances that exist. Only a clear "not found" counts as absence. */
  public void findInstances(Collection<String> ids, Consumer<Instance> each) throws CloudException {
    for (List<String> batch : Iterables.partition(ids, LARGEST_BATCH)) {
      var request = BatchGetRequest.newBuilder().addAllInstanceIds(batch).build();
      BatchGetResponse reply =
          call(Rpc.of(Host.COMPUTE, InstanceServiceGrpc.getBatchGetMethod(), request));
      for (String id : batch) {
        var result =
            reply.getItemsOrDefault(id, BatchGetResponse.BatchGetResult.getDefaultInstance());
        if (result.hasInstance()) {
          each.accept(result.getInstance());
          continue;
        }
        CloudError error =
            result.hasError()
                ? ClassifiedError.of(result.getError()).error()
                : new CloudError(CloudError.Kind.TRANSIENT, "the reply leaves it out");
        if (error.kind() != CloudError.Kind.NOT_FOUND) {
          throw new CloudException(error.kind(), "cannot read " + id + ": " + error.message());
        }
      }
    }
  }

  public Operation deleteInstance(String id, String key) throws CloudException {
    var request = DeleteInstanceRequest.newBuilder().setId(id).build();
    return call(
        Rpc.of(Host.COMPUTE, InstanceServiceGrpc.getDeleteMethod(), request).changing(key, ""));
  }

  public Platform platform(String projectId, String name) throws CloudException {
    var request = GetByNameRequest.newBuilder().setParentId(projectId).setName(name).build();
    return call(Rpc.of(Host.COMPUTE, PlatformServiceGrpc.getGetByNameMethod(), request).once());
  }

  /** Sends {@code request}, or {@code fallback} if the calculator finds that malformed. */
  public EstimateBatchResponse estimate(EstimateBatchRequest request, EstimateBatchRequest fallback)
      throws CloudException {
    return call(
        Rpc.of(Host.CALCULATOR, CalculatorServiceGrpc.getEstimateBatchMethod(), request)
            .orElse(fallback)
            .once());
  }

  /** Throws the error of an operation that has ended badly. */
  public static void requireNotFailed(Operation operation) throws CloudException {
    if (operation.getStatus().getCode() != Code.OK_VALUE) {
      CloudError error = ClassifiedError.of(operation.getStatus()).error();
      throw new CloudException(
          error.kind(), "operation " + operation.getId() + " failed: " + error.message());
    }
  }

  <Q extends Message, R> R call(Rpc<Q, R> rpc) throws CloudException {
    return transport.call(rpc, tokens);
  }

  private <Q extends Message, R> void list(
      Host host,
      MethodDescriptor<Q, R> method,
      BiFunction<String, Integer, Q> requestFor,
      Function<R, String> takeAndGiveNextToken)
      throws CloudException {
    list(request -> Rpc.of(host, method, request), requestFor, takeAndGiveNextToken);
  }

  /** No limit on the page size is documented, so a refused one gives way to the service's own. */
  <Q extends Message, R> void list(
      Function<Q, Rpc<Q, R>> rpcFor,
      BiFunction<String, Integer, Q> requestFor,
      Function<R, String> takeAndGiveNextToken)
      throws CloudException {
    Set<String> seen = new HashSet<>();
    String token = "";
    do {
      Rpc<Q, R> rpc =
          rpcFor.apply(requestFor.apply(token, PAGE_SIZE)).orElse(requestFor.apply(token, 0));
      if (!seen.add(token)) {
        throw new CloudException(CloudError.Kind.TRANSIENT, rpc + " gave one page token twice");
      }
      token = takeAndGiveNextToken.apply(call(rpc));
    } while (!token.isEmpty());
  }
}
