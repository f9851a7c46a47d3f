package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that decides where a pod fits. Pods of equal shape are interchangeable, so planning costs
 * follow the number of shapes. Immutable.
 */
public final class PodShape {
  private final Resources requests;
  private final GpuRequest gpus;
  private final NodeSelector selector;
  private final ImmutableList<Toleration> tolerations;
  private final ImmutableList<HostPort> hostPorts;
  private final ImmutableSet<String> tags;
  private final ImmutableList<NeighborRule> neighborRules;
  private final Optional<DeviceClaims> deviceClaims;
  private final ImmutableList<Volume> volumes;
  private final @Nullable String unevaluatedConstraint;
  private final int hash;

  /** The optional parts of a shape that is being made. */
  private static final class Parts {
    NodeSelector selector = NodeSelector.ANY;
    ImmutableList<Toleration> tolerations = ImmutableList.of();
    ImmutableList<HostPort> hostPorts = ImmutableList.of();
    ImmutableSet<String> tags = ImmutableSet.of();
    ImmutableList<NeighborRule> neighborRules = ImmutableList.of();
    Optional<DeviceClaims> deviceClaims = Optional.empty();
    ImmutableList<Volume> volumes = ImmutableList.of();
    @Nullable String unevaluatedConstraint;
  }

  private PodShape(Resources requests, GpuRequest gpus, Parts parts) {
    this.requests = requireNonNull(requests);
    this.gpus = requireNonNull(gpus);
    selector = requireNonNull(parts.selector);
    tolerations = parts.tolerations;
    hostPorts = parts.hostPorts;
    tags = parts.tags;
    neighborRules = parts.neighborRules;
    deviceClaims = parts.deviceClaims;
    volumes = parts.volumes;
    unevaluatedConstraint = parts.unevaluatedConstraint;
    int common =
        Objects.hash(
            requests,
            gpus,
            selector,
            tolerations,
            hostPorts,
            tags,
            neighborRules,
            unevaluatedConstraint);
    hash = common + 31 * deviceClaims.hashCode() + (volumes.isEmpty() ? 0 : volumes.hashCode());
  }

  /** A shape that accepts any untainted node with room. */
  public static PodShape of(Resources requests, GpuRequest gpus) {
    return new PodShape(requests, gpus, new Parts());
  }

  public PodShape withSelector(NodeSelector selector) {
    return with(parts -> parts.selector = selector);
  }

  public PodShape withTolerations(List<Toleration> tolerations) {
    return with(parts -> parts.tolerations = ImmutableList.copyOf(tolerations));
  }

  public PodShape withHostPorts(List<HostPort> ports) {
    return with(parts -> parts.hostPorts = ImmutableList.copyOf(ports));
  }

  public PodShape withTags(Set<String> tags) {
    return with(parts -> parts.tags = ImmutableSet.copyOf(tags));
  }

  public PodShape withNeighborRules(List<? extends NeighborRule> rules) {
    return with(parts -> parts.neighborRules = ImmutableList.copyOf(rules));
  }

  /**
   * A copy with claims. If its GPUs are {@link GpuRequest#DRA}'s, they then count only for quotas.
   */
  public PodShape withDeviceClaims(DeviceClaims claims) {
    return with(parts -> parts.deviceClaims = Optional.of(claims));
  }

  public PodShape withVolumes(List<Volume> volumes) {
    return with(parts -> parts.volumes = ImmutableList.copyOf(volumes));
  }

  /**
   * A copy that has a scheduling constraint which this model cannot express. Nothing is bought for
   * such a pod and it is never moved; {@code description} appears in the reason.
   */
  public PodShape withUnevaluatedConstraint(String description) {
    return with(parts -> parts.unevaluatedConstraint = requireNonNull(description));
  }

  public Resources requests() {
    return requests;
  }

  public GpuRequest gpus() {
    return gpus;
  }

  public NodeSelector selector() {
    return selector;
  }

  public ImmutableList<Toleration> tolerations() {
    return tolerations;
  }

  public ImmutableList<HostPort> hostPorts() {
    return hostPorts;
  }

  /**
   * The sets of pods that this one belongs to, among those that some pod's rule names. In
   * Kubernetes a tag stands for a label selector and its namespaces. Tags appear in reasons.
   */
  public ImmutableSet<String> tags() {
    return tags;
  }

  /** All of them must hold where the pod goes. */
  public ImmutableList<NeighborRule> neighborRules() {
    return neighborRules;
  }

  public Optional<DeviceClaims> deviceClaims() {
    return deviceClaims;
  }

  public ImmutableList<Volume> volumes() {
    return volumes;
  }

  public Optional<String> unevaluatedConstraint() {
    return Optional.ofNullable(unevaluatedConstraint);
  }

  /** Whether the pod may be scheduled in spite of the taint. */
  public boolean tolerates(Taint taint) {
    if (taint.effect() == Taint.Effect.PREFER_NO_SCHEDULE) {
      return true;
    }
    for (Toleration toleration : tolerations) {
      if (toleration.tolerates(taint)) {
        return true;
      }
    }
    return false;
  }

  private PodShape with(Consumer<Parts> change) {
    Parts parts = new Parts();
    parts.selector = selector;
    parts.tolerations = tolerations;
    parts.hostPorts = hostPorts;
    parts.tags = tags;
    parts.neighborRules = neighborRules;
    parts.deviceClaims = deviceClaims;
    parts.volumes = volumes;
    parts.unevaluatedConstraint = unevaluatedConstraint;
    change.accept(parts);
    return new PodShape(requests, gpus, parts);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof PodShape that
            && hash == that.hash
            && requests.equals(that.requests)
            && gpus.equals(that.gpus)
            && selector.equals(that.selector)
            && tolerations.equals(that.tolerations)
            && hostPorts.equals(that.hostPorts)
            && tags.equals(that.tags)
            && neighborRules.equals(that.neighborRules)
            && deviceClaims.equals(that.deviceClaims)
            && volumes.equals(that.volumes)
            && Objects.equals(unevaluatedConstraint, that.unevaluatedConstraint));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    boolean namedByClaims = deviceClaims.isPresent() && gpus.resource().equals(GpuRequest.DRA);
    return requests
        + (gpus.devices() == 0 || namedByClaims ? "" : ", " + gpus)
        + deviceClaims.map(claims -> ", " + claims).orElse("");
  }
}
