package io.nodekeel.engine.internal.node;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.Room;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What pending pods ask of a node that it may get some time after it is ready: a device, a storage
 * driver, a label, or a DaemonSet's pod.
 */
final class LateRequirements {
  private final Set<PodShape> requirements = new LinkedHashSet<>();
  private List<Pod> pending = List.of();
  private List<Pod> lastOthers = List.of();
  private List<PodShape> daemons = List.of();

  /**
   * Returns whether some pod has a requirement that is new.
   *
   * @param others pods that are not pending and may need a new node too: stand-ins, and those still
   *     to be evicted
   */
  @SuppressWarnings("ReferenceEquality") // A list that has not changed is the same object.
  boolean update(ClusterState cluster, List<Pod> others) {
    daemons = cluster.daemons();
    if (cluster.pendingPods() == pending && others.equals(lastOthers)) {
      return false;
    }
    pending = cluster.pendingPods();
    lastOthers = others;
    Set<PodShape> before = Set.copyOf(requirements);
    requirements.clear();
    Stream.concat(pending.stream(), lastOthers.stream())
        .filter(pod -> pod.hindrance().isEmpty() && hasAny(pod.shape()))
        .map(Pod::shape)
        .distinct()
        .forEach(shape -> requirements.add(withoutSize(shape)));
    return !before.containsAll(requirements);
  }

  /** Something that a pending pod needs, that the template has, and that the node lacks. */
  Optional<String> unmetOn(Node node, NodeShape template) {
    if (requirements.isEmpty()) {
      return Optional.empty();
    }
    Room newNode = Room.empty(template);
    Map<String, String> labels = Room.shapeWithName(node).labels();
    return requirements.stream()
        .filter(newNode::accepts)
        .flatMap(
            requirement ->
                resource(requirement, node, template)
                    .or(() -> devices(requirement, node, template))
                    .or(() -> volumeDriver(requirement, node, template))
                    .or(() -> label(requirement, labels, newNode.shape()))
                    .or(() -> daemon(requirement, node))
                    .stream())
        .findFirst();
  }

  private static boolean hasAny(PodShape pod) {
    return !pod.selector().equals(NodeSelector.ANY)
        || !pod.requests().extended().isEmpty()
        || pod.deviceClaims().isPresent()
        || !pod.volumes().isEmpty()
        || !pod.neighborRules().isEmpty();
  }

  /** Pods that differ only in size then count as one. */
  private static PodShape withoutSize(PodShape pod) {
    Resources requests = pod.requests();
    PodShape requirement =
        PodShape.of(
                requests.minus(Resources.of(requests.cpuMillis(), requests.memoryBytes())),
                pod.gpus())
            .withSelector(pod.selector())
            .withTolerations(pod.tolerations())
            .withNeighborRules(
                pod.neighborRules().stream().filter(NeighborRule.Near.class::isInstance).toList())
            .withVolumes(
                pod.volumes().stream()
                    .map(volume -> new Volume(volume.driver(), ""))
                    .distinct()
                    .toList());
    return pod.deviceClaims().map(requirement::withDeviceClaims).orElse(requirement);
  }

  /**
   * A kubelet resource, whose name has no domain, is late only while it is absent. A device
   * plug-in's may also appear a few at a time.
   */
  private static Optional<String> resource(PodShape requirement, Node node, NodeShape template) {
    Resources offered = node.shape().allocatable();
    return requirement.requests().minus(offered).extended().keySet().stream()
        .filter(name -> name.contains("/") || offered.amountOf(name) == 0)
        .filter(
            name ->
                requirement
                        .deviceClaims()
                        .filter(claims -> claims.resources().contains(name))
                        .isEmpty()
                    || template.allocatable().amountOf(name) > 0)
        .findFirst()
        .map(name -> "the resource " + name);
  }

  /**
   * The first driver that has yet to publish all its devices, if the claims are not met without
   * them.
   */
  private static Optional<String> devices(PodShape requirement, Node node, NodeShape template) {
    if (requirement.deviceClaims().isEmpty()
        || Room.empty(node.shape().toBuilder().takenDevices(List.of()).build())
            .hasRoomFor(requirement)) {
      return Optional.empty();
    }
    // A driver whose devices are in use has started, and may be hiding their twins.
    List<DeviceAllocation> inUse = NodeSummary.of(node).room().allocations();
    return Multisets.difference(drivers(template), drivers(node.shape())).stream()
        .filter(
            driver -> inUse.stream().noneMatch(taken -> taken.device().startsWith(driver + "/")))
        .findFirst()
        .map(driver -> "the devices of " + driver);
  }

  private static Multiset<String> drivers(NodeShape shape) {
    return LinkedHashMultiset.create(Lists.transform(shape.devices(), Device::driver));
  }

  /**
   * Until its driver starts, a node seems to take any number of volumes. One with pods shows no
   * more than that its limits are not known.
   */
  private static Optional<String> volumeDriver(
      PodShape requirement, Node node, NodeShape template) {
    if (!Evictions.isDrained(node)) {
      return Optional.empty();
    }
    return requirement.volumes().stream()
        .map(Volume::driver)
        .filter(
            driver ->
                template.volumeLimits().containsKey(driver)
                    && !node.shape().volumeLimits().containsKey(driver))
        .findFirst()
        .map(driver -> "the CSI driver " + driver);
  }

  /** A label that the node has with another value is not late. */
  private static Optional<String> label(
      PodShape requirement, Map<String, String> labels, NodeShape template) {
    if (requirement.selector().matches(labels)) {
      return Optional.empty();
    }
    Map<String, String> eventualLabels = new HashMap<>(template.labels());
    eventualLabels.putAll(labels);
    // Without the name label the selector treats this as a template, and matches the standard zone
    // label in place of a storage driver's own.
    eventualLabels.remove(NodeLabels.NAME);
    return requirement.selector().matches(eventualLabels)
        ? Optional.of("the labels for " + requirement.selector())
        : Optional.empty();
  }

  private Optional<String> daemon(PodShape requirement, Node node) {
    return requirement.neighborRules().stream()
        .map(NeighborRule::tag)
        .filter(
            tag ->
                daemons.stream()
                    .anyMatch(daemon -> daemon.tags().contains(tag) && node.shape().admits(daemon)))
        .filter(tag -> node.pods().stream().noneMatch(pod -> pod.shape().tags().contains(tag)))
        .findFirst()
        .map(tag -> "the DaemonSet's pod with " + tag);
  }
}
