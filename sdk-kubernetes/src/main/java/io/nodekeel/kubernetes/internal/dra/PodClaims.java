package io.nodekeel.kubernetes.internal.dra;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.DeviceClaims;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The claims of one pod that are yet to be allocated, with the selectors of their classes. */
public final class PodClaims implements DeviceClaims {

  /** A channel as NVIDIA's driver publishes it, to recognize the claims that ask for one. */
  private static final Device NVLINK_CHANNEL =
      Device.builder(GpuDevices.NVLINK_DRIVER, "channel-0")
          .attribute("type", "channel")
          .attribute("id", 0)
          .build();

  /**
   * One claim.
   *
   * @param sharedAs its key if other pods use it too; otherwise empty, so that replicas are alike
   */
  public record Claim(ClaimSpec spec, String sharedAs) {}

  private final ImmutableList<Claim> claims;
  private final ImmutableMap<String, ClaimSpec> byResource;
  private final int hash;
  private final Supplier<List<String>> gangTopologyKeys =
      Suppliers.memoize(this::findGangTopologyKeys);

  /** {@code byResource} has a claim for each requested resource that a DeviceClass serves. */
  public PodClaims(List<Claim> claims, Map<String, ClaimSpec> byResource) {
    this.claims = ImmutableList.copyOf(claims);
    this.byResource = ImmutableMap.copyOf(byResource);
    hash = 31 * this.claims.hashCode() + this.byResource.hashCode();
  }

  @Override
  public Optional<ImmutableList<DeviceAllocation>> allocate(
      NodeShape node, List<DeviceAllocation> taken) {
    List<Claim> open = new ArrayList<>();
    for (Claim claim : claims) {
      if (!claim.spec().requests().isEmpty()
          && (claim.sharedAs().isEmpty()
              || taken.stream().noneMatch(each -> each.claim().equals(claim.sharedAs())))) {
        open.add(claim);
      }
    }
    byResource.forEach(
        (resource, spec) -> {
          if (node.allocatable().amountOf(resource) == 0
              && !(node.gpus() > 0 && node.gpuResource().equals(resource))) {
            open.add(new Claim(spec, ""));
          }
        });
    if (open.isEmpty()) {
      return Optional.of(ImmutableList.of());
    }
    return node.devices().isEmpty()
        ? Optional.empty()
        : Allocator.allocate(node.devices(), taken, open);
  }

  @Override
  public Set<String> resources() {
    return byResource.keySet();
  }

  @Override
  public List<String> gangTopologyKeys() {
    return gangTopologyKeys.get();
  }

  private List<String> findGangTopologyKeys() {
    boolean usesNvlink =
        claims.stream()
            .flatMap(claim -> claim.spec().all())
            .map(DeviceRequest::selector)
            .anyMatch(
                selector ->
                    !selector.expressions().isEmpty()
                        && selector.verdict(NVLINK_CHANNEL).matches());
    return usesNvlink ? List.of(GpuDevices.CLIQUE_LABEL) : List.of();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof PodClaims that
            && hash == that.hash
            && claims.equals(that.claims)
            && byResource.equals(that.byResource));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return Stream.concat(
            claims.stream().map(claim -> "a claim for " + claim.spec()),
            byResource.entrySet().stream()
                .map(served -> served.getKey() + " also as " + served.getValue()))
        .collect(joining(", "));
  }
}
