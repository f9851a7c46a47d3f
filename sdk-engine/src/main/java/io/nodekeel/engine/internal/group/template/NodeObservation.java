package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One observation of a working node.
 *
 * @param firstTaints those that it registered with; empty if it was not seen starting
 * @param missedRequirement whether a pending pod has waited in vain for something to appear on it
 */
public record NodeObservation(
    Node node, Optional<List<Taint>> firstTaints, boolean missedRequirement) {
  Evidence toEvidence(
      String fingerprint, GroupSettings options, List<PodShape> daemons, Instant now) {
    List<Taint> taints =
        node.shape().taints().stream()
            .filter(taint -> !options.template().isTransient(taint))
            .toList();
    Set<Evidence.Trait> traits = EnumSet.noneOf(Evidence.Trait.class);
    firstTaints.ifPresent(any -> traits.add(Evidence.Trait.WATCHED));
    firstTaints
        .filter(first -> !taints.isEmpty() && first.containsAll(taints))
        .ifPresent(any -> traits.add(Evidence.Trait.BORN_TAINTED));
    if (!node.createdAt().plus(options.provisionTimeout()).isAfter(now)) {
      traits.add(Evidence.Trait.SETTLED);
    }
    if (!node.shape().devices().isEmpty() && NodeSummary.of(node).room().allocations().isEmpty()) {
      traits.add(Evidence.Trait.DEVICES_IDLE);
    }
    if (missedRequirement) {
      traits.add(Evidence.Trait.DISAPPOINTED);
    }
    return new Evidence(
        node.name(),
        node.createdAt(),
        fingerprint,
        now,
        Sets.immutableEnumSet(traits),
        node.shape().toBuilder()
            .labels(
                Maps.filterKeys(
                    node.shape().labels(),
                    key -> !key.equals(NodeLabels.HOSTNAME) && !key.equals(NodeLabels.NAME)))
            .taints(taints)
            .devices(DeviceEvidence.of(node.shape().devices()))
            .takenDevices(List.of())
            .takenVolumes(List.of())
            .build(),
        Overhead.of(
            node.pods().stream()
                .filter(pod -> pod.mobility() == Pod.Mobility.NODE_BOUND)
                .map(Pod::shape)),
        daemons);
  }
}
