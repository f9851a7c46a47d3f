package io.nodekeel.nebius.internal.rpc;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.wire.billing.GetPricingPolicyRequest;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicy;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicyServiceGrpc;
import io.nodekeel.nebius.internal.wire.capacity.ListResourceAdviceRequest;
import io.nodekeel.nebius.internal.wire.capacity.ListResourceAdviceResponse;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdvice;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdviceServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.GetGpuClusterRequest;
import io.nodekeel.nebius.internal.wire.compute.GpuClusterServiceGrpc;
import io.nodekeel.nebius.internal.wire.compute.ListMaintenanceEventsRequest;
import io.nodekeel.nebius.internal.wire.compute.ListMaintenanceEventsResponse;
import io.nodekeel.nebius.internal.wire.compute.MaintenanceEvent;
import io.nodekeel.nebius.internal.wire.compute.MaintenanceServiceGrpc;
import io.nodekeel.nebius.internal.wire.iam.Container;
import io.nodekeel.nebius.internal.wire.iam.GetProjectRequest;
import io.nodekeel.nebius.internal.wire.iam.ProjectServiceGrpc;
import io.nodekeel.nebius.internal.wire.quotas.ListQuotaAllowancesRequest;
import io.nodekeel.nebius.internal.wire.quotas.ListQuotaAllowancesResponse;
import io.nodekeel.nebius.internal.wire.quotas.QuotaAllowance;
import io.nodekeel.nebius.internal.wire.quotas.QuotaAllowanceServiceGrpc;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The calls that an account need not be allowed to make, and that scaling can do without. Each gets
 * one short attempt. Thread-safe.
 */
public final class OptionalApi {
  private final NebiusApi api;

  OptionalApi(NebiusApi api) {
    this.api = api;
  }

  public Container project(String id) throws CloudException {
    var request = GetProjectRequest.newBuilder().setId(id).build();
    return api.call(Rpc.of(Host.PROJECTS, ProjectServiceGrpc.getGetMethod(), request).brief());
  }

  public String fabricOf(String gpuClusterId) throws CloudException {
    var request = GetGpuClusterRequest.newBuilder().setId(gpuClusterId).build();
    return api.call(Rpc.of(Host.COMPUTE, GpuClusterServiceGrpc.getGetMethod(), request).brief())
        .getSpec()
        .getInfinibandFabric();
  }

  public PricingPolicy pricingPolicy(String id) throws CloudException {
    var request = GetPricingPolicyRequest.newBuilder().setId(id).build();
    return api.call(Rpc.of(Host.PRICING, PricingPolicyServiceGrpc.getGetMethod(), request).brief());
  }

  public List<ResourceAdvice> advice(String tenantId) throws CloudException {
    return all(
        Host.ADVISOR,
        ResourceAdviceServiceGrpc.getListMethod(),
        (token, size) ->
            ListResourceAdviceRequest.newBuilder()
                .setParentId(tenantId)
                .setPageToken(token)
                .setPageSize(size)
                .build(),
        ListResourceAdviceResponse::getItemsList,
        ListResourceAdviceResponse::getNextPageToken);
  }

  public List<QuotaAllowance> quotas(String tenantOrProjectId) throws CloudException {
    return all(
        Host.QUOTAS,
        QuotaAllowanceServiceGrpc.getListMethod(),
        (token, size) ->
            ListQuotaAllowancesRequest.newBuilder()
                .setParentId(tenantOrProjectId)
                .setPageToken(token)
                .setPageSize(size)
                .build(),
        ListQuotaAllowancesResponse::getItemsList,
        ListQuotaAllowancesResponse::getNextPageToken);
  }

  public List<MaintenanceEvent> activeMaintenance(String projectId) throws CloudException {
    return all(
        Host.COMPUTE,
        MaintenanceServiceGrpc.getListActiveMethod(),
        (token, size) ->
            ListMaintenanceEventsRequest.newBuilder()
                .setParentId(projectId)
                .setPageToken(token)
                .setPageSize(size)
                .build(),
        ListMaintenanceEventsResponse::getItemsList,
        ListMaintenanceEventsResponse::getNextPageToken);
  }

  /** Pages may overlap, so an item that comes twice is kept once. */
  private <Q extends Message, R, T> List<T> all(
      Host host,
      MethodDescriptor<Q, R> method,
      BiFunction<String, Integer, Q> requestFor,
      Function<R, List<T>> itemsOf,
      Function<R, String> nextTokenOf)
      throws CloudException {
    Set<T> items = new LinkedHashSet<>();
    api.list(
        (Q request) -> Rpc.of(host, method, request).brief(),
        requestFor,
        page -> {
          items.addAll(itemsOf.apply(page));
          return nextTokenOf.apply(page);
        });
    return List.copyOf(items);
  }
}
