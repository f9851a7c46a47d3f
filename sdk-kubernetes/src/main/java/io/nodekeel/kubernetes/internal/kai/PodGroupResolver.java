package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PriorityClassInfo;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.Preemptibility;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves a PodGroup from its spec, its pods and the objects that it names. Thread-safe. */
final class PodGroupResolver {
  /** Most groups have equal pod sets, and there can be a group for each pod. */
  private final Interner<ImmutableMap<String, PodGroupState.PodSet>> podSets =
      Interners.newWeakInterner();

  PodGroupState resolve(String id, List<PodInfo> pods, Lister lister) {
    KaiObjects.PodGroupInfo group = lister.find(KaiKinds.POD_GROUP, id).orElse(null);
    if (group == null) {
      return held("its PodGroup " + id + " was not found");
    }
    if (group.flaw() != null) {
      return held("its PodGroup " + id + " is malformed: " + group.flaw());
    }
    PodGroupSpec spec = group.spec();
    List<PodInfo> members =
        pods.stream()
            .filter(pod -> pod.deletedAt() == null && pod.stage() != PodInfo.Stage.GATED)
            .toList();
    PodSets sets =
        new PodSets(
            spec,
            members,
            pod ->
                pod.stage() == PodInfo.Stage.BOUND
                    || Binding.of(pod, KaiKinds.BIND_REQUEST, lister).isPresent());
    TopologyDomains domains = new TopologyDomains(spec, sets, lister);
    Gang gang = gang(id, gangAnnotations(group, members), sets, domains);
    int priority = priority(spec, lister);
    Preemptibility preemptibility = Preemptibility.calculate(spec.getPreemptibility(), priority);
    String queue = nullToEmpty(spec.getQueue());
    PodGroupState.Builder state =
        PodGroupState.builder()
            .queue(queue)
            .priority(priority)
            .preemptible(!preemptibility.equals(Preemptibility.NON_PREEMPTIBLE))
            // KAI marks the pods of a group one by one, so the first mark stands for all of them.
            .unschedulable(
                group.marked()
                    || members.stream().anyMatch(pod -> pod.stage() == PodInfo.Stage.UNSCHEDULABLE))
            .hindrance(
                domains
                    .flaw()
                    .or(() -> queueFlaw(id, queue, group.pool(), lister))
                    .or(sets::shortfall)
                    .orElse(null))
            .protection(protection(id, spec, gang, members.size(), domains))
            .podSets(
                podSets.intern(
                    Maps.toMap(
                        sets.leaves(),
                        leaf ->
                            new PodGroupState.PodSet(
                                nodes(group.pool(), domains.labelsFor(leaf)),
                                sets.waitOf(leaf).orElse(null)))))
            .unknownPodSet(
                "its label "
                    + KaiLabels.SUBGROUP_NAME
                    + " names no leaf subgroup of PodGroup "
                    + id);
    if (preemptibility.equals(Preemptibility.SEMI_PREEMPTIBLE)) {
      state.guaranteed(sets.podsOfMinimum());
    }
    if (gang.hasSeveralPods() || (members.size() > 1 && hasTopology(gang))) {
      state.gang(gang);
    }
    return state.build();
  }

  /** A group of which nothing is known, so that its pods are neither bought for nor moved. */
  private static PodGroupState held(String cause) {
    return PodGroupState.builder()
        .priority(KaiDefaults.POD_GROUP_PRIORITY)
        .build()
        .heldBecause(cause);
  }

  /**
   * The PodGroup's annotations take precedence over its pods'. Otherwise Spot needs every pod to
   * allow it.
   */
  private static GangAnnotations gangAnnotations(
      KaiObjects.PodGroupInfo group, List<PodInfo> members) {
    List<GangAnnotations> ofPods =
        members.stream().map(pod -> KaiMembership.of(pod).annotations()).toList();
    return new GangAnnotations(
        Stream.concat(Stream.of(group.gangAnnotations()), ofPods.stream())
            .map(GangAnnotations::topologyKeys)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null),
        group.gangAnnotations().spot()
            || (!ofPods.isEmpty() && ofPods.stream().allMatch(GangAnnotations::spot)));
  }

  private static Gang gang(
      String id, GangAnnotations gangAnnotations, PodSets sets, TopologyDomains domains) {
    Gang.Builder gang = Gang.builder(id).spotAllowed(gangAnnotations.spot());
    sets.addTo(gang);
    Set<String> keys =
        new LinkedHashSet<>(requireNonNullElse(gangAnnotations.topologyKeys(), List.of()));
    keys.addAll(domains.whole().requiredKeys());
    if (gangAnnotations.topologyKeys() != null
        || !keys.isEmpty()
        || !gang.build().hasSeveralPods()) {
      gang.topologyKeys(List.copyOf(keys));
    }
    domains.parts().forEach(gang::part);
    return gang.preferredTopologyKeys(domains.whole().preferredKeys()).build();
  }

  private static boolean hasTopology(Gang gang) {
    return !gang.topologyKeys().isEmpty()
        || !gang.preferredTopologyKeys().isEmpty()
        || !gang.parts().isEmpty();
  }

  private static @Nullable String protection(
      String id, PodGroupSpec spec, Gang gang, int pods, TopologyDomains domains) {
    if (Boolean.FALSE.equals(spec.getSafeToDisrupt())) {
      return "its PodGroup " + id + " has safeToDisrupt: false";
    }
    if (gang.hasSeveralPods()) {
      return null; // The engine holds it, and names the gang.
    }
    boolean confined =
        !gang.topologyKeys().isEmpty()
            || gang.parts().stream().anyMatch(part -> !part.requiredKeys().isEmpty());
    return confined && pods > 1
        ? "it has to stay in one topology domain with the other pods of PodGroup " + id
        : domains.flaw().orElse(null);
  }

  private static int priority(PodGroupSpec spec, Lister lister) {
    return lister
        .find(Kinds.PRIORITY_CLASS, nullToEmpty(spec.getPriorityClassName()))
        .or(
            () ->
                lister.byIndex(Kinds.PRIORITY_CLASS, PriorityClassInfo.DEFAULT).stream()
                    .findFirst())
        .map(PriorityClassInfo::value)
        .orElse(KaiDefaults.POD_GROUP_PRIORITY);
  }

  /** The queue faults that the planner cannot detect. It finds missing queues and cycles itself. */
  private static Optional<String> queueFlaw(String id, String queue, String pool, Lister lister) {
    if (queue.isEmpty()) {
      return Optional.of("its PodGroup " + id + " names no queue");
    }
    if (lister.byIndex(KaiKinds.QUEUE, queue).stream()
        .anyMatch(child -> child.pool().equals(pool))) {
      return Optional.of(
          "its queue " + queue + " has child queues, and KAI runs jobs only in a leaf");
    }
    Set<String> seen = new HashSet<>();
    Optional<KaiObjects.KaiQueueInfo> next = lister.find(KaiKinds.QUEUE, queue);
    while (next.isPresent() && seen.add(next.get().name())) {
      if (!next.get().pool().equals(pool)) {
        return Optional.of(
            "queue "
                + next.get().name()
                + " is not in its node pool, "
                + (pool.isEmpty() ? KaiDefaults.NODE_POOL : pool));
      }
      next = lister.find(KaiKinds.QUEUE, next.get().parent());
    }
    return Optional.empty();
  }

  private static NodeSelector nodes(String pool, Set<String> labels) {
    List<LabelRequirement> all = new ArrayList<>();
    all.add(
        pool.isEmpty()
            ? new LabelRequirement(KaiLabels.NODE_POOL, Operator.DOES_NOT_EXIST, ImmutableSet.of())
            : LabelRequirement.in(KaiLabels.NODE_POOL, pool));
    labels.forEach(
        label -> all.add(new LabelRequirement(label, Operator.EXISTS, ImmutableSet.of())));
    return NodeSelector.allOf(all);
  }
}
