package io.nodekeel.kubernetes.internal.constraints;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import io.nodekeel.api.cluster.LabelRequirement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A set of pods, named by labels and namespaces.
 *
 * @param labels all of which a pod must meet
 * @param scopes all of which must hold its namespace
 * @param tag the query in words, which differ between different queries
 */
public record PodQuery(
    ImmutableList<LabelRequirement> labels, ImmutableList<Scope> scopes, String tag) {
  /**
   * Some namespaces: those that are listed, and those that a selector matches.
   *
   * @param selector null if there is none; an empty one matches every namespace
   */
  public record Scope(
      ImmutableSortedSet<String> names, @Nullable ImmutableList<LabelRequirement> selector) {
    static final Scope NOWHERE = new Scope(ImmutableSortedSet.of(), null);

    public static Scope of(String namespace) {
      return new Scope(ImmutableSortedSet.of(namespace), null);
    }

    boolean holds(String namespace, Function<String, Map<String, String>> namespaceLabels) {
      return names.contains(namespace)
          || (selector != null
              && (selector.isEmpty() || meets(namespaceLabels.apply(namespace), selector)));
    }

    @Override
    public String toString() {
      List<String> parts = new ArrayList<>(names);
      if (selector != null) {
        parts.add(selector.isEmpty() ? "any namespace" : "namespaces with " + words(selector));
      }
      return parts.isEmpty() ? "no namespace" : String.join(" or ", parts);
    }
  }

  public static PodQuery of(Collection<LabelRequirement> labels, Collection<Scope> scopes) {
    ImmutableList<LabelRequirement> sorted = Selectors.sorted(labels);
    ImmutableList<Scope> distinct = ImmutableSet.copyOf(scopes).asList();
    String where = distinct.stream().map(Scope::toString).collect(joining(", and in "));
    return new PodQuery(
        sorted, distinct, (sorted.isEmpty() ? "any labels" : words(sorted)) + " in " + where);
  }

  public boolean matches(PodMetadata pod, Function<String, Map<String, String>> namespaceLabels) {
    return meets(pod.labels(), labels)
        && scopes.stream().allMatch(scope -> scope.holds(pod.namespace(), namespaceLabels));
  }

  /** False only if no labels of the namespace could bring it into the query. */
  public boolean mayCover(String namespace) {
    return scopes.stream()
        .allMatch(scope -> scope.selector != null || scope.names.contains(namespace));
  }

  public boolean readsNamespaceLabels() {
    return scopes.stream().anyMatch(scope -> scope.selector != null && !scope.selector.isEmpty());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PodQuery that && tag.equals(that.tag);
  }

  @Override
  public int hashCode() {
    return tag.hashCode();
  }

  private static boolean meets(Map<String, String> labels, List<LabelRequirement> requirements) {
    for (LabelRequirement requirement : requirements) {
      if (!requirement.matches(labels)) {
        return false;
      }
    }
    return true;
  }

  private static String words(List<LabelRequirement> requirements) {
    return requirements.stream()
        .map(
            each ->
                each.operator() == LabelRequirement.Operator.IN && each.values().size() == 1
                    ? each.key() + "=" + each.values().asList().get(0)
                    : each.toString())
        .collect(joining(","));
  }
}
