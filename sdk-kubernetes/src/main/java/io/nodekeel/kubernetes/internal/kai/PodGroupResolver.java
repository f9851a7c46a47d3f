package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.DomainCheck;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PriorityClassInfo;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.Preemptibility;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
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
    Predicate<PodInfo> placed =
        pod ->
            pod.stage() == PodInfo.Stage.BOUND
                || Binding.of(pod, KaiKinds.BIND_REQUEST, lister).isPresent();
    PodSets sets = new PodSets(spec, members, placed);
    TopologyDomains domains = new TopologyDomains(spec, group.pool(), sets, lister);
    Gang gang =
        gang(id, new Members(members).annotations(group.gangAnnotations()), sets, domains)
            .podOrder(PodOrder.of(spec, sets, members, placed))
            .build();
    int priority = priority(spec, lister);
    Preemptibility preemptibility = Preemptibility.calculate(spec.getPreemptibility(), priority);
    String queue = nullToEmpty(spec.getQueue());
    Optional<String> flaw =
        domains.flaw().or(() -> Refusals.ofQueue(id, queue, group.pool(), lister));
    PodGroupState.Builder state =
        PodGroupState.builder()
            .queue(queue)
            .priority(priority)
            .spot(group.gangAnnotations().spot())
            .preemptible(!preemptibility.equals(Preemptibility.NON_PREEMPTIBLE))
            // KAI marks the pods of a group one by one, so the first mark stands for all of them.
            .unschedulable(
                group.marked()
                    || members.stream().anyMatch(pod -> pod.stage() == PodInfo.Stage.UNSCHEDULABLE))
            .hindrance(
                flaw.or(sets::shortfall)
                    .or(() -> Refusals.ofBackoff(id, group, members))
                    .or(() -> Refusals.ofConfigMaps(members))
                    .orElse(null))
            .protection(protection(id, spec, gang, members.size(), flaw))
            .podSets(
                podSets.intern(
                    Maps.toMap(
                        sets.leaves(),
                        leaf ->
                            new PodGroupState.PodSet(
                                domains.nodesFor(leaf), sets.waitOf(leaf).orElse(null)))))
            .unknownPodSet(
                "its label "
                    + KaiLabels.SUBGROUP_NAME
                    + " names no leaf subgroup of PodGroup "
                    + id);
    if (preemptibility.equals(Preemptibility.SEMI_PREEMPTIBLE)) {
      state.guaranteed(sets.podsOfMinimum());
    }
    if (gang.hasSeveralPods()
        || gang.domainChecks().stream().anyMatch(PodGroupResolver::canRefuseOnePod)
        || !gang.podOrder().isEmpty()
        || (members.size() > 1 && hasTopology(gang))) {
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

  private static Gang.Builder gang(
      String id, GangAnnotations gangAnnotations, PodSets sets, TopologyDomains domains) {
    Gang.Builder gang = Gang.builder(id).spotAllowed(gangAnnotations.allowsSpot());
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
    domains.checks().forEach(gang::domainCheck);
    return gang.preferredTopologyKeys(domains.whole().preferredKeys());
  }

  private static boolean canRefuseOnePod(DomainCheck check) {
    return !check.hasPreferredLevel() && check.requiredLevels() < check.levels().size();
  }

  private static boolean hasTopology(Gang gang) {
    return !gang.topologyKeys().isEmpty()
        || !gang.preferredTopologyKeys().isEmpty()
        || !gang.parts().isEmpty();
  }

  private static @Nullable String protection(
      String id, PodGroupSpec spec, Gang gang, int pods, Optional<String> flaw) {
    if (Boolean.FALSE.equals(spec.getSafeToDisrupt())) {
      return "its PodGroup " + id + " has safeToDisrupt: false";
    }
    if (gang.hasSeveralPods()) {
      return null; // The engine holds it, and names the gang.
    }
    if (flaw.isPresent()) {
      return "KAI would refuse its successor: " + flaw.get();
    }
    if (Refusals.backsOff(spec)) {
      return "its PodGroup "
          + id
          + " has schedulingBackoff, so KAI would try its successor once at most";
    }
    boolean confined =
        !gang.topologyKeys().isEmpty()
            || gang.parts().stream().anyMatch(part -> !part.requiredKeys().isEmpty());
    return confined && pods > 1
        ? "it has to stay in one topology domain with the other pods of PodGroup " + id
        : null;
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
}
