package io.nodekeel.kubernetes.internal.constraints;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSortedSet;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a pod's required affinity, anti-affinity and topology spread. */
final class InterPodAffinity {
  final List<NeighborRule> rules = new ArrayList<>();

  /** What the tags of the rules stand for. */
  final Set<PodQuery> queries = new LinkedHashSet<>();

  /** The labels that a node needs for a spread that counts no pod. */
  final List<LabelRequirement> nodeLabels = new ArrayList<>();

  private final String namespace;
  private final Map<String, String> labels;

  InterPodAffinity(String namespace, Map<String, String> labels) {
    this.namespace = namespace;
    this.labels = labels;
  }

  void readAffinity(@Nullable Affinity affinity) {
    if (affinity != null && affinity.getPodAffinity() != null) {
      // A pod counts only if it matches every term.
      List<PodAffinityTerm> terms =
          affinity.getPodAffinity().getRequiredDuringSchedulingIgnoredDuringExecution();
      terms.forEach(term -> rules.add(new NeighborRule.Near(tagOf(terms), term.getTopologyKey())));
    }
    readAntiAffinity(affinity);
  }

  void readAntiAffinity(@Nullable Affinity affinity) {
    if (affinity != null && affinity.getPodAntiAffinity() != null) {
      for (PodAffinityTerm term :
          affinity.getPodAntiAffinity().getRequiredDuringSchedulingIgnoredDuringExecution()) {
        rules.add(new NeighborRule.Apart(tagOf(List.of(term)), term.getTopologyKey()));
      }
    }
  }

  void readSpread(List<TopologySpreadConstraint> constraints, NodeSelector nodeAffinity) {
    List<TopologySpreadConstraint> required =
        constraints.stream()
            .filter(each -> !"ScheduleAnyway".equals(each.getWhenUnsatisfiable()))
            .toList();
    NodeSelector withAllKeys =
        NodeSelector.allOf(
            required.stream()
                .map(each -> Selectors.exists(each.getTopologyKey()))
                .distinct()
                .toList());
    for (TopologySpreadConstraint spread : required) {
      List<LabelRequirement> counted = new ArrayList<>();
      if (spread.getLabelSelector() != null) {
        counted.addAll(Selectors.of(spread.getLabelSelector()));
        addOwnValues(counted, spread.getMatchLabelKeys(), Operator.IN);
      }
      // Unlike in affinity, the scheduler counts no pod for an empty selector.
      if (counted.isEmpty()) {
        nodeLabels.add(Selectors.exists(spread.getTopologyKey()));
        continue;
      }
      rules.add(
          new NeighborRule.Spread(
              tagOf(PodQuery.of(counted, List.of(PodQuery.Scope.of(namespace)))),
              spread.getTopologyKey(),
              spread.getMaxSkew(),
              requireNonNullElse(spread.getMinDomains(), 1),
              "Ignore".equals(spread.getNodeAffinityPolicy())
                  ? withAllKeys
                  : withAllKeys.and(nodeAffinity),
              "Honor".equals(spread.getNodeTaintsPolicy())));
    }
  }

  private String tagOf(List<PodAffinityTerm> terms) {
    List<LabelRequirement> all = new ArrayList<>();
    List<PodQuery.Scope> scopes = new ArrayList<>();
    for (PodAffinityTerm term : terms) {
      if (term.getLabelSelector() == null) {
        scopes.add(PodQuery.Scope.NOWHERE);
        continue;
      }
      List<LabelRequirement> own = new ArrayList<>(Selectors.of(term.getLabelSelector()));
      addOwnValues(own, term.getMatchLabelKeys(), Operator.IN);
      addOwnValues(own, term.getMismatchLabelKeys(), Operator.NOT_IN);
      all.addAll(own);
      scopes.add(scopeOf(term));
    }
    return tagOf(PodQuery.of(all, scopes));
  }

  private String tagOf(PodQuery query) {
    queries.add(query);
    return query.tag();
  }

  private PodQuery.Scope scopeOf(PodAffinityTerm term) {
    LabelSelector selector = term.getNamespaceSelector();
    return selector == null && term.getNamespaces().isEmpty()
        ? PodQuery.Scope.of(namespace)
        : new PodQuery.Scope(
            ImmutableSortedSet.copyOf(term.getNamespaces()),
            selector == null ? null : Selectors.of(selector));
  }

  /** Newer API servers have done this when the pod was created, with the values of that time. */
  private void addOwnValues(List<LabelRequirement> selector, List<String> keys, Operator operator) {
    for (String key : keys) {
      String value = labels.get(key);
      if (value != null
          && selector.stream()
              .noneMatch(each -> each.key().equals(key) && each.operator() == operator)) {
        selector.add(Selectors.requirement(key, operator, List.of(value)));
      }
    }
  }
}
