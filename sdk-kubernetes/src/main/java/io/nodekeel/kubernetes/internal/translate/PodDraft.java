package io.nodekeel.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.DeviceClaims;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.kubernetes.internal.Copies;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pod's shape and hindrance, while the objects that it refers to add to them. */
final class PodDraft {
  private final boolean needsRoom;
  private PodShape shape;
  private @Nullable String hindrance;
  private @Nullable String sharedClaim;
  private ImmutableList<DeviceAllocation> allocations = ImmutableList.of();

  /**
   * {@code needsRoom} is false for an expendable pod, which may be evicted even if its constraints
   * cannot be evaluated.
   */
  PodDraft(PodShape shape, boolean needsRoom) {
    this.shape = shape;
    this.needsRoom = needsRoom;
  }

  PodShape shape() {
    return shape;
  }

  Optional<String> hindrance() {
    return Optional.ofNullable(hindrance);
  }

  void confineTo(NodeSelector nodes) {
    if (!nodes.equals(NodeSelector.ANY)) {
      shape = shape.withSelector(shape.selector().and(nodes));
    }
  }

  void tag(Set<String> tags) {
    if (!tags.isEmpty()) {
      shape = shape.withTags(tags);
    }
  }

  void claim(DeviceClaims claims) {
    shape = shape.withDeviceClaims(claims);
  }

  /** Notes devices that the pod has been given. */
  void hold(List<DeviceAllocation> devices) {
    allocations = ImmutableList.copyOf(Iterables.concat(allocations, devices));
  }

  ImmutableList<DeviceAllocation> allocations() {
    return allocations;
  }

  void attach(Volume volume) {
    if (volume.sharedId().isEmpty() || !shape.volumes().contains(volume)) {
      shape =
          shape.withVolumes(
              ImmutableList.copyOf(Iterables.concat(shape.volumes(), List.of(volume))));
    }
  }

  /** A claim that it shares with other pods. */
  Optional<String> sharedClaim() {
    return Optional.ofNullable(sharedClaim);
  }

  /** Keeps the pod on the node of all others that share the claim which the tag names. */
  void keepOnOneNode(String tag) {
    sharedClaim = tag;
    shape =
        shape
            .withTags(Sets.union(shape.tags(), Set.of(tag)))
            .withNeighborRules(
                ImmutableList.copyOf(
                    Iterables.concat(
                        shape.neighborRules(),
                        List.of(new NeighborRule.Near(tag, NodeLabels.HOSTNAME)))));
  }

  void setGpus(GpuRequest gpus) {
    shape = Copies.withGpus(shape, gpus);
  }

  /** Keeps the first cause. */
  void hinder(String cause) {
    hindrance = requireNonNullElse(hindrance, cause);
  }

  /** Keeps the first constraint. */
  void cannotEvaluate(String constraint) {
    if (needsRoom && shape.unevaluatedConstraint().isEmpty()) {
      shape = shape.withUnevaluatedConstraint(constraint);
    }
  }
}
