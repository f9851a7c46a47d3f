package io.nodekeel.cli.record;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.kubernetes.internal.autoscaling.AutoscalingKinds;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Translates a bound pod as the autoscaler does, and cuts the result down to a {@link
 * SimplifiedPod}.
 */
final class PodSimplifier {
  private static final ImmutableList<String> USUAL_TOPOLOGY =
      ImmutableList.of(NodeLabels.ZONE, NodeLabels.GPU_FABRIC);

  private final ClusterView view;
  private final RecordedFleet fleet;

  PodSimplifier(ClusterView view, RecordedFleet fleet) {
    this.view = view;
    this.fleet = fleet;
  }

  /** {@code models} are those that the pod names. */
  SimplifiedPod simplify(PodInfo info, Set<String> models) {
    Optional<NodeInfo> found = view.find(Kinds.NODE, info.nodeName());
    Node node =
        view.translate(
            found.orElseGet(() -> NodeInfo.placeholder(info.nodeName())), List.of(info), List.of());
    Pod pod = node.pods().get(0);
    Set<Caveats.Kind> losses = lossesOf(pod, info);
    PodShape shape =
        PodShape.of(
                Resources.of(
                    pod.shape().requests().cpuMillis(), pod.shape().requests().memoryBytes()),
                gpus(pod.shape().gpus(), node.shape(), losses))
            .withTolerations(
                pod.shape().tolerations().stream()
                    .filter(each -> !each.toString().startsWith("node.kubernetes.io/"))
                    .toList());

    Set<String> modelNames = new TreeSet<>();
    List<LabelRequirement> nodes = new ArrayList<>();
    if (found.isPresent()) {
      RecordedGroup group = fleet.groupOf(node);
      group.makeRoomFor(shape);
      nodes.addAll(labelsNeeded(pod.shape().selector(), node.shape().labels(), group, losses));
      if (!pod.shape()
          .selector()
          .matches(
              Maps.filterKeys(node.shape().labels(), key -> !GpuModels.LABELS.contains(key)))) {
        group.gpuModel().ifPresent(modelNames::add);
      }
    } else {
      losses.add(Caveats.Kind.NODE_UNKNOWN);
    }
    if (!modelNames.isEmpty() || found.isEmpty()) {
      models.forEach(model -> modelNames.addAll(fleet.namesOfModel(model)));
    }
    if (!modelNames.isEmpty()) {
      nodes.add(LabelRequirement.in(NodeLabels.GPU_MODEL, modelNames.toArray(String[]::new)));
    }

    Pod.Builder plain = pod.toBuilder().shape(shape).devices(List.of());
    boolean inGang = pod.gang().filter(Gang::hasSeveralPods).isPresent();
    if (losses.contains(Caveats.Kind.POD_GROUP_UNKNOWN)) {
      inGang = true;
      Optional.ofNullable(info.membership())
          .flatMap(GroupMembership::queue)
          .ifPresent(plain::queue);
    }
    if (inGang || pod.shape().unevaluatedConstraint().isPresent()) {
      plain.mobility(Pod.Mobility.PROTECTED);
    }
    return new SimplifiedPod(plain.build(), nodes, inGang, losses);
  }

  /** A pod that is made for a ProvisioningRequest has waited since the request was. */
  Instant wantedSince(PodInfo pod) {
    return view.find(AutoscalingKinds.PROVISIONING_REQUEST, pod.consumedRequest())
        .filter(request -> !request.isOver())
        .map(request -> Comparators.min(request.createdAt(), pod.createdAt()))
        .orElse(pod.createdAt());
  }

  private Set<Caveats.Kind> lossesOf(Pod pod, PodInfo info) {
    PodShape shape = pod.shape();

    Map<Caveats.Kind, Boolean> applies =
        Map.of(
            Caveats.Kind.POD_GROUP_UNKNOWN,
            view.lacksGroupOf(info),
            Caveats.Kind.GANG_TOPOLOGY,
            pod.gang()
                .filter(
                    gang ->
                        !gang.parts().isEmpty() || !USUAL_TOPOLOGY.containsAll(gang.topologyKeys()))
                .isPresent(),
            Caveats.Kind.OTHER_RESOURCES,
            !shape.requests().extended().isEmpty(),
            Caveats.Kind.DEVICES,
            !info.resourceClaims().isEmpty(),
            Caveats.Kind.NEIGHBORS,
            !shape.neighborRules().isEmpty() || !shape.hostPorts().isEmpty(),
            Caveats.Kind.VOLUMES,
            !info.volumeClaims().isEmpty(),
            Caveats.Kind.BUDGET,
            !pod.disruptionBudgets().isEmpty());
    return Sets.newEnumSet(
        Maps.filterValues(applies, Boolean::booleanValue).keySet(), Caveats.Kind.class);
  }

  /**
   * Finds the node's labels that the selector needs, by removing each in turn. A selector does not
   * expose its terms.
   */
  private List<LabelRequirement> labelsNeeded(
      NodeSelector selector,
      Map<String, String> labels,
      RecordedGroup group,
      Set<Caveats.Kind> losses) {
    List<LabelRequirement> needed = new ArrayList<>();
    if (!selector.matches(labels)) {
      losses.add(Caveats.Kind.SELECTOR);
      return needed;
    }
    new TreeMap<>(labels)
        .forEach(
            (key, value) -> {
              if (GpuModels.LABELS.contains(key)
                  || selector.matches(Maps.filterKeys(labels, other -> !other.equals(key)))) {
                return;
              }
              if (group.has(key, value)) {
                fleet.keepLabel(key);
                needed.add(LabelRequirement.in(key, value));
              } else {
                losses.add(Caveats.Kind.SELECTOR);
              }
            });
    return needed;
  }

  private static GpuRequest gpus(GpuRequest asked, NodeShape node, Set<Caveats.Kind> losses) {
    if (asked.isByMemory()) {
      losses.add(Caveats.Kind.GPU_MEMORY);
    }
    double share = Math.min(1, (double) asked.shareOf(node.gpuMemoryMib()) / GpuRequest.WHOLE);
    if (asked.devices() == 0) {
      return GpuRequest.NONE;
    } else if (share < 1 && asked.devices() == 1) {
      return GpuRequest.fraction(share);
    } else if (share < 1) {
      losses.add(Caveats.Kind.GPU_SHARES);
    }
    return GpuRequest.whole((int) Math.ceil(share * asked.devices()));
  }
}
