package io.nodekeel.nebius.emulator;

import io.nodekeel.nebius.internal.wire.billing.GetPricingPolicyRequest;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicy;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicyStatus.SchedulingState;
import io.nodekeel.nebius.internal.wire.capacity.ListResourceAdviceRequest;
import io.nodekeel.nebius.internal.wire.capacity.ListResourceAdviceResponse;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdvice;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdviceSpec;
import io.nodekeel.nebius.internal.wire.compute.GetGpuClusterRequest;
import io.nodekeel.nebius.internal.wire.compute.GpuCluster;
import io.nodekeel.nebius.internal.wire.iam.Container;
import io.nodekeel.nebius.internal.wire.iam.GetProjectRequest;
import io.nodekeel.nebius.internal.wire.quotas.ListQuotaAllowancesRequest;
import io.nodekeel.nebius.internal.wire.quotas.ListQuotaAllowancesResponse;
import io.nodekeel.nebius.internal.wire.quotas.QuotaAllowance;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** What can be had just now: the Spot price, pricing policies, capacity advice and quotas. */
final class Market {
  /** The Spot price, as a share of the regular one. */
  BigDecimal spotShare = new BigDecimal("0.5");

  final Map<String, Boolean> blockedByPolicy = new HashMap<>();
  final Map<String, String> fabricsByGpuCluster = new HashMap<>();

  private final Cloud cloud;
  private final Map<ResourceAdviceSpec, ResourceAdvice> advice = new LinkedHashMap<>();
  private final Map<List<String>, QuotaAllowance> quotas = new LinkedHashMap<>();

  Market(Cloud cloud) {
    this.cloud = cloud;
  }

  void advise(AdviceDefinition row) {
    ResourceAdvice built = row.message.build();
    advice.put(built.getSpec(), built);
  }

  void setQuota(String parentId, String region, String name, OptionalLong limit, long usage) {
    QuotaAllowance.Builder quota = QuotaAllowance.newBuilder();
    quota.getMetadataBuilder().setParentId(parentId).setName(name);
    limit.ifPresent(quota.getSpecBuilder().setRegion(region)::setLimit);
    quota.getStatusBuilder().setUsage(usage);
    quotas.put(List.of(parentId, region, name), quota.build());
  }

  Container project(GetProjectRequest request) {
    Container.Builder project = Container.newBuilder();
    project.getMetadataBuilder().setId(request.getId()).setParentId(NebiusEmulator.TENANT_ID);
    project.getSpecBuilder().setRegion(NebiusEmulator.REGION);
    return cloud.existing(Map.of(NebiusEmulator.PROJECT_ID, project.build()), request.getId());
  }

  PricingPolicy policy(GetPricingPolicyRequest request) {
    PricingPolicy.Builder policy = PricingPolicy.newBuilder();
    policy
        .getStatusBuilder()
        .setSchedulingState(
            cloud.existing(blockedByPolicy, request.getId())
                ? SchedulingState.SCHEDULING_STATE_BLOCKED
                : SchedulingState.SCHEDULING_STATE_ALLOWED);
    return policy.build();
  }

  GpuCluster gpuCluster(GetGpuClusterRequest request) {
    GpuCluster.Builder cluster = GpuCluster.newBuilder();
    cluster
        .getSpecBuilder()
        .setInfinibandFabric(cloud.existing(fabricsByGpuCluster, request.getId()));
    return cluster.build();
  }

  ListResourceAdviceResponse advice(ListResourceAdviceRequest request) {
    if (!request.getParentId().equals(NebiusEmulator.TENANT_ID)) {
      throw Errors.thrown(cloud.errors.badRequest("parent_id", "must be a tenant"));
    }
    Pager.Page<ResourceAdvice> page =
        new Pager<>(cloud, () -> List.copyOf(advice.values()))
            .page(request.getPageSize(), request.getPageToken());
    return ListResourceAdviceResponse.newBuilder()
        .addAllItems(page.items())
        .setNextPageToken(page.nextToken())
        .build();
  }

  ListQuotaAllowancesResponse quotas(ListQuotaAllowancesRequest request) {
    List<QuotaAllowance> own =
        quotas.values().stream()
            .filter(quota -> quota.getMetadata().getParentId().equals(request.getParentId()))
            .toList();
    Pager.Page<QuotaAllowance> page =
        new Pager<>(cloud, () -> own).page(request.getPageSize(), request.getPageToken());
    return ListQuotaAllowancesResponse.newBuilder()
        .addAllItems(page.items())
        .setNextPageToken(page.nextToken())
        .build();
  }
}
