package io.nodekeel.kubernetes.internal.constraints;

import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeSelector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads label selectors and node affinity. Requirements are sorted, so that equal ones are equal.
 */
public final class Selectors {
  private Selectors() {}

  public static LabelRequirement requirement(
      String key, Operator operator, Collection<String> values) {
    return new LabelRequirement(key, operator, ImmutableSortedSet.copyOf(values));
  }

  public static LabelRequirement exists(String key) {
    return requirement(key, Operator.EXISTS, List.of());
  }

  public static LabelRequirement absent(String key) {
    return requirement(key, Operator.DOES_NOT_EXIST, List.of());
  }

  public static ImmutableList<LabelRequirement> of(LabelSelector selector) {
    List<LabelRequirement> all = new ArrayList<>(exactly(selector.getMatchLabels()));
    for (LabelSelectorRequirement each : selector.getMatchExpressions()) {
      all.add(requirement(each.getKey(), operator(each.getOperator()), each.getValues()));
    }
    return sorted(all);
  }

  static ImmutableList<LabelRequirement> sorted(Collection<LabelRequirement> requirements) {
    return requirements.stream()
        .distinct()
        .sorted(comparing(String::valueOf))
        .collect(toImmutableList());
  }

  /** The pod's node selector and its required node affinity. */
  static NodeSelector nodesFor(PodSpec spec) {
    NodeSelector selector =
        ZoneLabels.WELL_KNOWN.anyOf(List.of(sorted(exactly(spec.getNodeSelector()))));
    return Optional.ofNullable(spec.getAffinity())
        .map(Affinity::getNodeAffinity)
        .map(affinity -> affinity.getRequiredDuringSchedulingIgnoredDuringExecution())
        .map(
            required -> selector.and(anyOf(required.getNodeSelectorTerms(), ZoneLabels.WELL_KNOWN)))
        .orElse(selector);
  }

  public static NodeSelector anyOf(@Nullable List<NodeSelectorTerm> terms, ZoneLabels zones) {
    List<List<LabelRequirement>> read = new ArrayList<>();
    for (NodeSelectorTerm term : requireNonNullElse(terms, List.<NodeSelectorTerm>of())) {
      List<LabelRequirement> all = new ArrayList<>();
      // The only field is metadata.name, which nodes bear as a label.
      for (NodeSelectorRequirement each :
          Iterables.concat(term.getMatchExpressions(), term.getMatchFields())) {
        all.add(requirement(each.getKey(), operator(each.getOperator()), each.getValues()));
      }
      // An empty term matches no node in Kubernetes, and every node in the model.
      if (!all.isEmpty()) {
        read.add(sorted(all));
      }
    }
    return zones.anyOf(read);
  }

  private static List<LabelRequirement> exactly(Map<String, String> labels) {
    return labels.entrySet().stream()
        .map(label -> LabelRequirement.in(label.getKey(), label.getValue()))
        .toList();
  }

  private static Operator operator(@Nullable String name) {
    return switch (nullToEmpty(name)) {
      case "In" -> Operator.IN;
      case "NotIn" -> Operator.NOT_IN;
      case "Exists" -> Operator.EXISTS;
      case "DoesNotExist" -> Operator.DOES_NOT_EXIST;
      case "Gt" -> Operator.GREATER_THAN;
      case "Lt" -> Operator.LESS_THAN;
      default ->
          throw new IllegalArgumentException("\"" + name + "\" is not a selector's operator");
    };
  }
}
