package io.nodekeel.nebius.emulator;

import com.google.common.collect.Maps;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.nodekeel.nebius.internal.wire.billing.CalculatorServiceGrpc;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicyServiceGrpc;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdviceServiceGrpc;
import io.nodekeel.nebius.internal.wire.common.ListOperationsResponse;
import io.nodekeel.nebius.internal.wire.common.OperationServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.GpuClusterServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.InstanceServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.MaintenanceServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.PlatformServiceGrpc;
import io.nodekeel.nebius.internal.wire.iam.ProjectServiceGrpc;
import io.nodekeel.nebius.internal.wire.iam.TokenExchangeServiceGrpc;
import io.nodekeel.nebius.internal.wire.mk8s.ClusterServiceGrpc;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupServiceGrpc;
import io.nodekeel.nebius.internal.wire.quotas.QuotaAllowanceServiceGrpc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The API hosts, each on a loopback port of its own so that a wrong channel fails. */
final class Hosts implements AutoCloseable {
  private record Route<Q, R>(MethodDescriptor<Q, R> method, ServerCallHandler<Q, R> handler) {
    ServerServiceDefinition.Builder addTo(ServerServiceDefinition.Builder service) {
      return service.addMethod(method, handler);
    }
  }

  private final Gate gate;
  private final ServerCredentials security;
  private final Map<String, Server> servers = new LinkedHashMap<>();

  Hosts(Cloud cloud, Gate gate, Iam iam, Mk8s mk8s, Compute compute, ServerCredentials security) {
    this.gate = gate;
    this.security = security;
    serve(
        "mk8s",
        read(ClusterServiceGrpc.getGetMethod(), Method.GET_CLUSTER, mk8s::cluster),
        read(
            NodeGroupServiceGrpc.getGetMethod(),
            Method.GET_GROUP,
            get -> cloud.group(get.getId()).describe()),
        read(NodeGroupServiceGrpc.getListMethod(), Method.LIST_GROUPS, mk8s::list),
        new Route<>(
            NodeGroupServiceGrpc.getUpdateMethod(), gate.guard(Method.UPDATE_GROUP, mk8s::update)),
        read(
            NodeGroupServiceGrpc.getPreflightCheckMethod(),
            Method.PREFLIGHT_CHECK,
            mk8s::preflight),
        getOperation(cloud.groupOperations),
        listOperations(cloud.groupOperations));
    serve(
        "compute",
        read(InstanceServiceGrpc.getListMethod(), Method.LIST_INSTANCES, compute::list),
        read(InstanceServiceGrpc.getBatchGetMethod(), Method.GET_INSTANCES, compute::get),
        new Route<>(
            InstanceServiceGrpc.getDeleteMethod(),
            gate.guard(Method.DELETE_INSTANCE, (delete, call) -> compute.delete(delete, call))),
        read(PlatformServiceGrpc.getGetByNameMethod(), Method.GET_PLATFORM, compute::platform),
        read(
            GpuClusterServiceGrpc.getGetMethod(), Method.GET_GPU_CLUSTER, cloud.market::gpuCluster),
        read(
            MaintenanceServiceGrpc.getListActiveMethod(),
            Method.LIST_MAINTENANCE,
            compute::maintenance),
        getOperation(cloud.instanceOperations),
        listOperations(cloud.instanceOperations));
    serve(
        "tokens",
        read(TokenExchangeServiceGrpc.getExchangeMethod(), Method.EXCHANGE_TOKEN, iam::exchange));
    serve(
        "calculator",
        read(
            CalculatorServiceGrpc.getEstimateBatchMethod(),
            Method.ESTIMATE_PRICE,
            new Calculator(cloud)::estimate));
    serve(
        "projects",
        read(ProjectServiceGrpc.getGetMethod(), Method.GET_PROJECT, cloud.market::project));
    serve(
        "advisor",
        read(ResourceAdviceServiceGrpc.getListMethod(), Method.LIST_ADVICE, cloud.market::advice));
    serve(
        "quotas",
        read(QuotaAllowanceServiceGrpc.getListMethod(), Method.LIST_QUOTAS, cloud.market::quotas));
    serve(
        "pricing",
        read(
            PricingPolicyServiceGrpc.getGetMethod(),
            Method.GET_PRICING_POLICY,
            cloud.market::policy));
  }

  /** Addresses by the name of the host. */
  Map<String, String> addresses() {
    return Maps.transformValues(servers, server -> "127.0.0.1:" + server.getPort());
  }

  @Override
  public void close() {
    servers.values().forEach(Server::shutdownNow);
  }

  private Route<?, ?> getOperation(Operations operations) {
    return read(
        OperationServiceGrpc.getGetMethod(),
        Method.GET_OPERATION,
        get -> operations.get(get.getId()));
  }

  private Route<?, ?> listOperations(Operations operations) {
    return read(
        OperationServiceGrpc.getListMethod(),
        Method.LIST_OPERATIONS,
        list ->
            ListOperationsResponse.newBuilder()
                .addAllOperations(operations.of(list.getResourceId()))
                .build());
  }

  private <Q extends Message, R> Route<Q, R> read(
      MethodDescriptor<Q, R> descriptor, Method method, Function<Q, R> service) {
    return new Route<>(descriptor, gate.guard(method, (request, call) -> service.apply(request)));
  }

  @SuppressWarnings("AddressSelection") // A literal has one address.
  private void serve(String name, Route<?, ?>... routes) {
    Map<String, ServerServiceDefinition.Builder> services = new HashMap<>();
    for (Route<?, ?> route : routes) {
      route.addTo(
          services.computeIfAbsent(
              route.method().getServiceName(), ServerServiceDefinition::builder));
    }
    NettyServerBuilder server =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0), security)
            .permitKeepAliveTime(10, TimeUnit.SECONDS)
            .directExecutor();
    services.values().forEach(service -> server.addService(service.build()));
    try {
      servers.put(name, server.build().start());
    } catch (IOException e) {
      close();
      throw new UncheckedIOException(e);
    }
  }
}
