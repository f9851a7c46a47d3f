package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.DomainCheck;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.TopologyConstraint;
import io.nodekeel.scheduling.model.topology.TopologyLevel;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The topology constraints of a PodGroup and its subgroups, as node labels. */
final class TopologyDomains {
  private final Lister lister;
  private final String pool;
  private final Gang.Part whole;
  private final List<DomainCheck> checks = new ArrayList<>();
  private final List<Gang.Part> parts = new ArrayList<>();
  private final Map<String, Set<String>> labelsByLeaf = new HashMap<>();
  private @Nullable String flaw;

  TopologyDomains(PodGroupSpec spec, String pool, PodSets sets, Lister lister) {
    this.pool = pool;
    this.lister = lister;
    whole = resolve(spec.getTopologyConstraint(), sets.leaves());
    spec.getSubGroups().stream()
        .filter(subGroup -> subGroup.getTopologyConstraint() != null)
        .sorted(comparing(subGroup -> sets.lineage(subGroup.getName()).size()))
        .map(subGroup -> resolve(subGroup.getTopologyConstraint(), sets.leavesUnder(subGroup)))
        .filter(part -> !part.requiredKeys().isEmpty() || !part.preferredKeys().isEmpty())
        .forEach(parts::add);
  }

  Gang.Part whole() {
    return whole;
  }

  /** Each comes before those within it. */
  List<Gang.Part> parts() {
    return parts;
  }

  /** Each comes before those within it. */
  List<DomainCheck> checks() {
    return checks;
  }

  /** KAI uses only the nodes of the pool that have every level of the topologies above a leaf. */
  NodeSelector nodesFor(String leaf) {
    return nodesWith(labelsByLeaf.getOrDefault(leaf, Set.of()));
  }

  /** Why KAI cannot meet a constraint on any nodes. */
  Optional<String> flaw() {
    return Optional.ofNullable(flaw);
  }

  private Gang.Part resolve(@Nullable TopologyConstraint constraint, Set<String> leaves) {
    Gang.Part unconstrained =
        new Gang.Part(ImmutableSet.copyOf(leaves), ImmutableList.of(), ImmutableList.of());
    if (constraint == null || isNullOrEmpty(constraint.getTopology())) {
      return unconstrained;
    }
    String name = constraint.getTopology();
    Optional<TopologySpec> topology =
        lister.find(KaiKinds.TOPOLOGY, name).map(KaiObjects.TopologyInfo::spec);
    if (topology.isEmpty()) {
      flaw = "its PodGroup names Topology " + name + ", which was not found";
      return unconstrained;
    }
    int required = depth(constraint.getRequiredTopologyLevel(), name, topology.get());
    int preferred = depth(constraint.getPreferredTopologyLevel(), name, topology.get());
    if (flaw == null && required + preferred == 0) {
      flaw = "its PodGroup names Topology " + name + " but none of its levels";
    } else if (preferred > 0 && preferred < required) {
      flaw =
          "its PodGroup prefers a level of Topology "
              + name
              + " that is wider than the one it requires";
    }
    ImmutableList<String> labels =
        topology.get().getLevels().stream()
            .map(TopologyLevel::getNodeLabel)
            .collect(toImmutableList());
    leaves.forEach(
        leaf -> labelsByLeaf.computeIfAbsent(leaf, unused -> new LinkedHashSet<>()).addAll(labels));
    if (flaw == null) {
      checks.add(new DomainCheck(leaves, nodesWith(labels), labels, required, preferred > 0));
    }
    // A domain is the values from the top down: two zones may each have a rack of one name.
    return new Gang.Part(
        unconstrained.podSets(),
        labels.subList(0, required),
        labels.subList(required, Math.max(required, preferred)));
  }

  private NodeSelector nodesWith(Collection<String> labels) {
    List<LabelRequirement> all = new ArrayList<>();
    all.add(
        pool.isEmpty()
            ? new LabelRequirement(KaiLabels.NODE_POOL, Operator.DOES_NOT_EXIST, ImmutableSet.of())
            : LabelRequirement.in(KaiLabels.NODE_POOL, pool));
    labels.forEach(
        label -> all.add(new LabelRequirement(label, Operator.EXISTS, ImmutableSet.of())));
    return NodeSelector.allOf(all);
  }

  /** How many levels there are down to this one; 0 for none. */
  private int depth(@Nullable String level, String name, TopologySpec topology) {
    if (isNullOrEmpty(level)) {
      return 0;
    }
    int depth = topology.indexOf(level).orElse(-1) + 1;
    if (depth == 0) {
      flaw = "its PodGroup names the level " + level + ", which Topology " + name + " lacks";
    }
    return depth;
  }
}
