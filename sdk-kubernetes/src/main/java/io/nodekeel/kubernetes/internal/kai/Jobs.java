package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.GangWishes;
import io.nodekeel.kubernetes.internal.facts.Kai;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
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

/** Works out the {@link Job} of a PodGroup from it, its pods, and the objects that it names. */
public final class Jobs {
  private Jobs() {}

  public static Job of(String id, Kai.Group group, Lookup lookup, FactReader reader) {
    if (group.flaw() != null) {
      return Job.unknown(id, "its PodGroup " + id + " is malformed: " + group.flaw());
    }
    PodGroupSpec spec = group.spec();
    List<PodFacts> members =
        lookup.under(Kind.POD, PodFacts.inGroup(id)).stream()
            .filter(pod -> pod.deletedAt() == null && pod.stage() != PodFacts.Stage.GATED)
            .toList();
    PodSets sets =
        new PodSets(
            spec,
            members,
            pod -> pod.stage() == PodFacts.Stage.BOUND || Kai.Binding.of(pod, lookup).isPresent());
    Domains domains = new Domains(spec, sets, lookup);
    Gang gang = gang(id, wishes(group, members), sets, domains);
    int priority = priority(spec, lookup);
    Preemptibility preemptibility = Preemptibility.calculate(spec.getPreemptibility(), priority);
    String queue = nullToEmpty(spec.getQueue());
    return new Job(
        id,
        queue,
        priority,
        !preemptibility.equals(Preemptibility.NON_PREEMPTIBLE),
        preemptibility.equals(Preemptibility.SEMI_PREEMPTIBLE)
            ? sets.podsOfMinimum()
            : ImmutableSet.of(),
        group.marked()
            || members.stream().anyMatch(pod -> pod.stage() == PodFacts.Stage.UNSCHEDULABLE),
        domains
            .flaw()
            .or(() -> queueFlaw(id, queue, group.pool(), lookup))
            .or(sets::shortfall)
            .orElse(null),
        protection(id, spec, gang, members.size(), domains),
        reader.share(
            Maps.toMap(
                sets.leaves(),
                leaf ->
                    new Job.Leaf(
                        nodes(group.pool(), domains.labelsFor(leaf)),
                        sets.waitOf(leaf).orElse(null)))),
        gang.hasSeveralPods() || (members.size() > 1 && hasTopology(gang))
            ? new Job.GangValue(gang)
            : null);
  }

  /** The PodGroup's own word comes first. The pods allow Spot only if all of them do. */
  private static GangWishes wishes(Kai.Group group, List<PodFacts> members) {
    List<GangWishes> ofPods =
        members.stream().map(pod -> requireNonNull(pod.kai()).wishes()).toList();
    return new GangWishes(
        Stream.concat(Stream.of(group.wishes()), ofPods.stream())
            .map(GangWishes::topologyKeys)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null),
        group.wishes().spot() || (!ofPods.isEmpty() && ofPods.stream().allMatch(GangWishes::spot)));
  }

  private static Gang gang(String id, GangWishes wishes, PodSets sets, Domains domains) {
    Gang.Builder gang = Gang.builder(id).spotAllowed(wishes.spot());
    sets.addTo(gang);
    Set<String> keys = new LinkedHashSet<>(requireNonNullElse(wishes.topologyKeys(), List.of()));
    keys.addAll(domains.whole().requiredKeys());
    if (wishes.topologyKeys() != null || !keys.isEmpty() || !gang.build().hasSeveralPods()) {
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
      String id, PodGroupSpec spec, Gang gang, int pods, Domains domains) {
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

  private static int priority(PodGroupSpec spec, Lookup lookup) {
    return lookup
        .find(Kind.PRIORITY_CLASS, nullToEmpty(spec.getPriorityClassName()))
        .or(() -> lookup.under(Kind.PRIORITY_CLASS, Kai.Priority.DEFAULT).stream().findFirst())
        .map(Kai.Priority::value)
        .orElse(KaiDefaults.POD_GROUP_PRIORITY);
  }

  /** What the planner's ledger cannot tell. It finds missing queues and cycles itself. */
  private static Optional<String> queueFlaw(String id, String queue, String pool, Lookup lookup) {
    if (queue.isEmpty()) {
      return Optional.of("its PodGroup " + id + " names no queue");
    }
    if (lookup.under(Kind.QUEUE, queue).stream().anyMatch(child -> child.pool().equals(pool))) {
      return Optional.of(
          "its queue " + queue + " has child queues, and KAI runs jobs only in a leaf");
    }
    Set<String> seen = new HashSet<>();
    Optional<Kai.Limits> next = lookup.find(Kind.QUEUE, queue);
    while (next.isPresent() && seen.add(next.get().name())) {
      if (!next.get().pool().equals(pool)) {
        return Optional.of(
            "queue "
                + next.get().name()
                + " is not in its node pool, "
                + (pool.isEmpty() ? KaiDefaults.NODE_POOL : pool));
      }
      next = lookup.find(Kind.QUEUE, next.get().parent());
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
