package io.nodekeel.nebius.internal.offer;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.BestEffortCache;
import io.nodekeel.nebius.internal.rpc.OptionalApi;
import io.nodekeel.nebius.internal.rpc.Project;
import io.nodekeel.nebius.internal.wire.capacity.ComputeInstanceDetails;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdvice;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdviceStatus;
import io.nodekeel.nebius.internal.wire.capacity.ResourceAdviceStatus.Availability;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import io.nodekeel.nebius.internal.wire.iam.Container;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import io.nodekeel.nebius.internal.wire.mk8s.ResourcesSpec;
import io.nodekeel.nebius.internal.wire.quotas.QuotaAllowance;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * How many more nodes of a kind the tenant's capacity advice and quotas let one expect. Whatever
 * cannot be read is left out. Thread-safe.
 */
final class CapacityHints {
  private static final String INSTANCE_QUOTA = "compute.instance.count";
  private static final String SPOT_QUOTA = "compute.instance.preemptible.count";
  private static final String CPU_QUOTA = "compute.instance.non-gpu.vcpu";
  private static final Duration IDENTITY_LIFETIME = Duration.ofDays(1);

  /** Stands for a number that nothing is known to bound. */
  private static final long UNKNOWN = Long.MAX_VALUE;

  private final Project project;
  private final Templates templates;
  private final BestEffortCache<String, Container> projects;
  private final BestEffortCache<String, String> fabrics;
  private final BestEffortCache<String, List<ResourceAdvice>> advice;
  private final BestEffortCache<String, List<QuotaAllowance>> quotas;

  CapacityHints(OptionalApi api, Project project, Templates templates, Clock clock) {
    this.project = project;
    this.templates = templates;
    projects = BestEffortCache.lasting("tenant and region", IDENTITY_LIFETIME, api::project, clock);
    fabrics = BestEffortCache.lasting("fabric", IDENTITY_LIFETIME, api::fabricOf, clock);
    advice = BestEffortCache.expiring("capacity advice", api::advice, clock);
    quotas = BestEffortCache.expiring("quotas", api::quotas, clock);
  }

  /**
   * Empty if neither advice nor a quota says anything of such a node.
   *
   * @param inBlocks whether some instance of the group sits in a capacity block
   */
  OptionalInt nodesLike(NodeTemplate template, boolean inBlocks) throws CloudException {
    Optional<Container> home = projects.get(project.id());
    if (home.isEmpty()) {
      return OptionalInt.empty();
    }
    List<ResourceAdviceStatus> advised = adviceFor(template, home.get());
    List<QuotaAllowance> limits = quotasOf(home.get());
    long nodes =
        Templates.isSpot(template)
            ? Math.min(
                available(advised, ResourceAdviceStatus::getPreemptible),
                room(limits, SPOT_QUOTA, 1))
            : Math.min(
                regularNodes(template, inBlocks, advised, limits), room(limits, INSTANCE_QUOTA, 1));
    return nodes == UNKNOWN ? OptionalInt.empty() : OptionalInt.of(Ints.saturatedCast(nodes));
  }

  /** Throws if the advice for such a node cannot be read just now. */
  void probeAdvice(NodeTemplate template) throws CloudException {
    advice.lookUp(tenantOf(projects.lookUp(project.id())));
    if (!template.getGpuCluster().getId().isEmpty()) {
      fabrics.lookUp(template.getGpuCluster().getId());
    }
  }

  /** Throws if the project's or the tenant's quotas cannot be read just now. */
  void probeQuotas() throws CloudException {
    quotas.lookUp(project.id());
    quotas.lookUp(tenantOf(projects.lookUp(project.id())));
  }

  /** GPUs in capacity blocks use no quota, and the default policy takes them first. */
  private long regularNodes(
      NodeTemplate template,
      boolean inBlocks,
      List<ResourceAdviceStatus> advised,
      List<QuotaAllowance> limits)
      throws CloudException {
    long reserved = available(advised, ResourceAdviceStatus::getReserved);
    PresetResources hardware =
        templates.hardwareOf(template).orElse(PresetResources.getDefaultInstance());
    long onDemand =
        Math.min(
            available(advised, ResourceAdviceStatus::getOnDemand),
            hardware.getGpuCount() > 0
                ? room(limits, templates.gpuQuotaOf(template), hardware.getGpuCount())
                : room(limits, CPU_QUOTA, hardware.getVcpuCount()));
    return switch (template.getReservationPolicy().getPolicy()) {
      case STRICT -> reserved;
      case FORBID -> onDemand;
      case AUTO, UNRECOGNIZED ->
          reserved == UNKNOWN && !inBlocks ? onDemand : LongMath.saturatedAdd(reserved, onDemand);
    };
  }

  /** One row for each fabric on which the node could be placed. */
  private List<ResourceAdviceStatus> adviceFor(NodeTemplate template, Container home)
      throws CloudException {
    String gpuCluster = template.getGpuCluster().getId();
    Optional<String> fabric = gpuCluster.isEmpty() ? Optional.empty() : fabrics.get(gpuCluster);
    return advice.get(tenantOf(home)).orElse(List.of()).stream()
        .filter(row -> row.getSpec().getRegion().equals(home.getSpec().getRegion()))
        .filter(row -> fabric.map(row.getSpec().getFabric()::equals).orElse(true))
        .filter(row -> isOf(row.getSpec().getComputeInstance(), template.getResources()))
        .map(ResourceAdvice::getStatus)
        .toList();
  }

  private List<QuotaAllowance> quotasOf(Container home) throws CloudException {
    List<QuotaAllowance> limits = new ArrayList<>();
    for (String owner : List.of(tenantOf(home), project.id())) {
      quotas.get(owner).orElse(List.of()).stream()
          .filter(quota -> quota.getSpec().hasLimit())
          .filter(quota -> quota.getSpec().getRegion().equals(home.getSpec().getRegion()))
          .forEach(limits::add);
    }
    return limits;
  }

  private static boolean isOf(ComputeInstanceDetails advised, ResourcesSpec wanted) {
    return advised.getPlatform().equals(wanted.getPlatform())
        && advised.getPreset().getName().equals(wanted.getPreset());
  }

  private static long available(
      List<ResourceAdviceStatus> rows, Function<ResourceAdviceStatus, Availability> kind) {
    List<Availability> all = rows.stream().map(kind).toList();
    return all.isEmpty()
            || all.stream()
                .anyMatch(one -> one.getDataState() != Availability.DataState.DATA_STATE_FRESH)
        ? UNKNOWN
        : all.stream().mapToLong(one -> Integer.toUnsignedLong(one.getAvailable())).sum();
  }

  /**
   * How many nodes, each using {@code perNode} of it, the tightest quota of this name has room for.
   */
  private static long room(List<QuotaAllowance> limits, String name, int perNode) {
    return limits.stream()
        // A limit beyond the range of a signed number bounds nothing.
        .filter(quota -> perNode > 0 && quota.getSpec().getLimit() >= 0)
        .filter(quota -> quota.getMetadata().getName().equals(name))
        .mapToLong(
            quota ->
                Math.max(0, quota.getSpec().getLimit() - quota.getStatus().getUsage()) / perNode)
        .min()
        .orElse(UNKNOWN);
  }

  private static String tenantOf(Container project) {
    return project.getMetadata().getParentId();
  }
}
