package io.nodekeel.kubernetes.internal.dra;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.constraints.ZoneLabels;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A ResourceClaim.
 *
 * @param allocation null until the scheduler has chosen its devices
 */
public record ClaimInfo(
    String key, ClaimSpec spec, @Nullable Allocation allocation, boolean deleted)
    implements ObjectInfo {

  private static final int MOST_CONSUMERS = 256;

  /**
   * The devices that a claim was given.
   *
   * @param devices without those of admin access, which takes nothing
   * @param pools those that {@code devices} are in
   * @param nodes those that reach the devices
   * @param full whether no further pod may share the claim
   */
  public record Allocation(
      ImmutableList<DeviceAllocation> devices,
      ImmutableList<String> pools,
      NodeSelector nodes,
      boolean full) {}

  public static ClaimInfo read(Fields claim, ParseContext context) {
    Fields status = claim.get("status");
    return new ClaimInfo(
        context.key(),
        ClaimSpec.read(claim.get("spec"), context),
        status.get("allocation").isPresent() ? allocation(status, context) : null,
        context.isTerminating());
  }

  private static Allocation allocation(Fields status, ParseContext context) {
    List<Fields> results =
        status.get("allocation").get("devices").get("results").items().stream()
            .filter(result -> !result.get("adminAccess").isTrue())
            .toList();
    Function<Fields, String> pool =
        result ->
            context.text(
                SliceInfo.poolKey(
                    result.get("driver").requiredText(), result.get("pool").requiredText()));
    Fields nodes = status.get("allocation").get("nodeSelector");
    return new Allocation(
        results.stream()
            .map(
                result ->
                    new DeviceAllocation(
                        context.key(),
                        pool.apply(result) + "/" + result.get("device").requiredText(),
                        !result.get("shareID").isPresent(),
                        result.get("consumedCapacity").entries(Fields::quantity)))
            .collect(toImmutableList()),
        results.stream().map(pool).distinct().collect(toImmutableList()),
        nodes.isPresent()
            ? context.share(
                Selectors.anyOf(
                    nodes
                        .convert(io.fabric8.kubernetes.api.model.NodeSelector.class)
                        .getNodeSelectorTerms(),
                    ZoneLabels.WELL_KNOWN))
            : NodeSelector.ANY,
        status.get("reservedFor").items().size() >= MOST_CONSUMERS);
  }

  @Override
  public List<String> indexKeys() {
    return allocation == null ? List.of() : allocation.pools();
  }
}
