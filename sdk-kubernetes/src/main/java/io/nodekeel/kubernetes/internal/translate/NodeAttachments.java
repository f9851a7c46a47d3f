package io.nodekeel.kubernetes.internal.translate;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.api.internal.device.GpuDevices;
import io.nodekeel.kubernetes.internal.dra.ClaimInfo;
import io.nodekeel.kubernetes.internal.dra.Pools;
import io.nodekeel.kubernetes.internal.dra.SliceInfo;
import io.nodekeel.kubernetes.internal.dra.TaintRuleInfo;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Adds to a node's shape its DRA devices and volume limits, and what others than its pods take of
 * them.
 */
public final class NodeAttachments {

  private final Lister lister;
  private final ClusterDrivers drivers;
  private final UnaryOperator<ImmutableList<Device>> share;

  /** {@code share} interns a list, so that what is known of it outlasts changes to the node. */
  public NodeAttachments(
      Lister lister, ClusterDrivers drivers, UnaryOperator<ImmutableList<Device>> share) {
    this.lister = lister;
    this.drivers = drivers;
    this.share = share;
  }

  /** The nodes whose shapes depend on an object. */
  public Stream<String> nodesOf(String key, ObjectInfo info) {
    if (info instanceof Storage.Limits) {
      return Stream.of(key);
    } else if (info instanceof Storage.Attachment attachment) {
      return Stream.of(attachment.node());
    }
    Stream<SliceInfo> slices = Stream.empty();
    if (info instanceof SliceInfo slice) {
      slices = Stream.concat(Stream.of(slice), slicesOf(slice.pool()).stream());
    } else if (info instanceof ClaimInfo claim) {
      slices = claim.indexKeys().stream().flatMap(pool -> slicesOf(pool).stream());
    }
    return slices.map(SliceInfo::node).filter(node -> !node.equals(SliceInfo.SEVERAL_NODES));
  }

  public NodeShape shapeOf(NodeInfo node, Collection<TranslatedPod> pods) {
    List<SliceInfo> slices = lister.byIndex(Kinds.RESOURCE_SLICE, node.name());
    Optional<Storage.Limits> limits = lister.find(Kinds.CSI_NODE, node.name());
    if (slices.isEmpty() && limits.isEmpty()) {
      return node.shape();
    }
    NodeShape.Builder shape = node.shape().toBuilder();
    limits.ifPresent(
        found -> shape.volumeLimits(found.byDriver()).takenVolumes(otherVolumes(node, pods)));
    List<String> pools = slices.stream().map(SliceInfo::pool).distinct().sorted().toList();
    List<TaintRuleInfo> rules = lister.byIndex(Kinds.DEVICE_TAINT_RULE, TaintRuleInfo.ANY);
    ImmutableList<Device> devices =
        pools.stream()
            .flatMap(
                pool ->
                    Pools.devicesOn(node.name(), slicesOf(pool), rules, drivers::deviceClass)
                        .stream())
            .collect(toImmutableList());
    shape.devices(share.apply(devices)).takenDevices(otherAllocations(pools, devices, pods));
    // A node whose GPUs a device plug-in advertises keeps those.
    if (node.shape().gpus() == 0
        && devices.stream().anyMatch(device -> GpuDevices.isGpuDriver(device.driver()))) {
      shape
          .gpus(Math.min(GpuDevices.count(devices), NodeInfo.MAX_GPUS))
          .gpuResource(GpuRequest.DRA);
    }
    return shape.build();
  }

  private List<SliceInfo> slicesOf(String pool) {
    return lister.byIndex(Kinds.RESOURCE_SLICE, pool);
  }

  /** Those of claims whose pods have ended, or are yet to be bound. */
  private List<DeviceAllocation> otherAllocations(
      List<String> pools, List<Device> devices, Collection<TranslatedPod> pods) {
    Set<String> held =
        pods.stream()
            .flatMap(pod -> pod.pod().allocations().stream())
            .map(DeviceAllocation::claim)
            .collect(toImmutableSet());
    return pools.stream()
        .flatMap(pool -> lister.byIndex(Kinds.RESOURCE_CLAIM, pool).stream())
        .filter(claim -> !held.contains(claim.key()))
        .distinct()
        .flatMap(claim -> requireNonNull(claim.allocation()).devices().stream())
        .filter(
            allocation ->
                devices.stream().anyMatch(device -> device.id().equals(allocation.device())))
        .toList();
  }

  /**
   * As in the scheduler, one counts again for a new pod that uses it, and in-tree ones not at all.
   */
  private List<Volume> otherVolumes(NodeInfo node, Collection<TranslatedPod> pods) {
    List<Storage.Attachment> attachments = lister.byIndex(Kinds.VOLUME_ATTACHMENT, node.name());
    if (attachments.isEmpty()) {
      return List.of();
    }
    Set<Volume> seen = new HashSet<>();
    pods.stream()
        .flatMap(pod -> lister.find(Kinds.POD, pod.pod().id()).stream())
        .flatMap(pod -> pod.volumeClaims().stream())
        .flatMap(key -> lister.find(Kinds.VOLUME_CLAIM, key).stream())
        .flatMap(claim -> lister.find(Kinds.VOLUME, claim.volume()).stream())
        .forEach(volume -> seen.add(new Volume(volume.driver(), volume.handle())));
    List<Volume> others = new ArrayList<>();
    for (Storage.Attachment attachment : attachments) {
      if (lister
          .find(Kinds.VOLUME, attachment.volume())
          .filter(volume -> !volume.handle().isEmpty() && !volume.inTree())
          .map(volume -> seen.add(new Volume(attachment.driver(), volume.handle())))
          .orElse(false)) {
        others.add(new Volume(attachment.driver(), ""));
      }
    }
    return others;
  }
}
