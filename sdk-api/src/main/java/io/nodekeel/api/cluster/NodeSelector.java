package io.nodekeel.api.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses nodes by label: any one term must match, and within a term every requirement. Immutable.
 */
public final class NodeSelector {
  /** Matches every node. */
  public static final NodeSelector ANY = allOf(List.of());

  private final ImmutableList<ImmutableList<LabelRequirement>> terms;
  private final int hash;

  private NodeSelector(ImmutableList<ImmutableList<LabelRequirement>> terms) {
    this.terms = terms;
    hash = terms.hashCode();
  }

  /** Matches nodes that meet every requirement. */
  public static NodeSelector allOf(List<LabelRequirement> requirements) {
    return anyOf(List.of(requirements));
  }

  /** Matches nodes that meet every requirement of at least one term; none if there is no term. */
  public static NodeSelector anyOf(List<? extends List<LabelRequirement>> terms) {
    return new NodeSelector(terms.stream().map(ImmutableList::copyOf).collect(toImmutableList()));
  }

  /** Matches the nodes that both match. It has as many terms as the product of theirs. */
  public NodeSelector and(NodeSelector other) {
    ImmutableList.Builder<ImmutableList<LabelRequirement>> product = ImmutableList.builder();
    for (ImmutableList<LabelRequirement> mine : terms) {
      for (ImmutableList<LabelRequirement> theirs : other.terms) {
        product.add(ImmutableSet.copyOf(Iterables.concat(mine, theirs)).asList());
      }
    }
    return new NodeSelector(product.build());
  }

  public boolean matches(Map<String, String> labels) {
    // Indexed loops, since this runs for pods times nodes and must not allocate.
    for (int t = 0; t < terms.size(); t++) {
      ImmutableList<LabelRequirement> term = terms.get(t);
      int met = 0;
      while (met < term.size() && term.get(met).matches(labels)) {
        met++;
      }
      if (met == term.size()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeSelector that && terms.equals(that.terms);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return terms.stream()
        .map(
            term ->
                term.isEmpty()
                    ? "any node"
                    : term.stream().map(String::valueOf).collect(joining(" and ")))
        .collect(joining(", or "));
  }
}
