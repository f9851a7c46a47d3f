package io.nodekeel.kubernetes.internal.constraints;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSortedSet;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Preference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads a pod's affinity, anti-affinity and topology spread. */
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
        constraints.stream().filter(each -> !isPreferred(each)).toList();
    NodeSelector withAllKeys =
        NodeSelector.allOf(
            required.stream()
                .map(each -> Selectors.exists(each.getTopologyKey()))
                .distinct()
                .toList());
    for (TopologySpreadConstraint spread : required) {
      List<LabelRequirement> counted = podsCountedBy(spread);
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

  List<Preference> preferredAffinity(Affinity affinity) {
    List<Preference> all = new ArrayList<>();
    if (affinity.getPodAffinity() != null) {
      affinity
          .getPodAffinity()
          .getPreferredDuringSchedulingIgnoredDuringExecution()
          .forEach(term -> all.add(preference(term, NeighborRule.Near::new)));
    }
    if (affinity.getPodAntiAffinity() != null) {
      affinity
          .getPodAntiAffinity()
          .getPreferredDuringSchedulingIgnoredDuringExecution()
          .forEach(term -> all.add(preference(term, NeighborRule.Apart::new)));
    }
    return all;
  }

  /** Spread constraints have no weight, so all get the same. */
  List<Preference> preferredSpread(List<TopologySpreadConstraint> constraints) {
    List<Preference> all = new ArrayList<>();
    for (TopologySpreadConstraint spread : constraints) {
      List<LabelRequirement> counted = isPreferred(spread) ? podsCountedBy(spread) : List.of();
      if (!counted.isEmpty()) {
        String tag = tagOf(PodQuery.of(counted, List.of(PodQuery.Scope.of(namespace))));
        all.add(
            Preference.of(
                1,
                new NeighborRule.Spread(
                    tag,
                    spread.getTopologyKey(),
                    spread.getMaxSkew(),
                    1,
                    NodeSelector.ANY,
                    /* honorsTaints= */ false)));
      }
    }
    return all;
  }

  private Preference preference(
      WeightedPodAffinityTerm weighted, BiFunction<String, String, NeighborRule> rule) {
    PodAffinityTerm term = weighted.getPodAffinityTerm();
    return Preference.of(
        weighted.getWeight(), rule.apply(tagOf(List.of(term)), term.getTopologyKey()));
  }

  private static boolean isPreferred(TopologySpreadConstraint spread) {
    return "ScheduleAnyway".equals(spread.getWhenUnsatisfiable());
  }

  private List<LabelRequirement> podsCountedBy(TopologySpreadConstraint spread) {
    List<LabelRequirement> counted = new ArrayList<>();
    if (spread.getLabelSelector() != null) {
      counted.addAll(Selectors.of(spread.getLabelSelector()));
      addOwnValues(counted, spread.getMatchLabelKeys(), Operator.IN);
    }
    return counted;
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
