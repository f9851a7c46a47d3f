package io.nodekeel.api.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses nodes by label: any one term must match, and within a term every requirement. Selectors
 * that are joined by {@link #and} must all match. Immutable.
 */
public final class NodeSelector {
  /** Matches every node. */
  public static final NodeSelector ANY = allOf(List.of());

  private final ImmutableList<LabelRequirement> required;

  /** They are kept apart, since multiplying them out takes exponential room. */
  private final ImmutableList<AnyOfTerms> choices;

  private final int hash;

  /** Terms of which one must match. */
  private record AnyOfTerms(ImmutableList<ImmutableList<LabelRequirement>> terms) {
    boolean matches(Map<String, String> labels) {
      for (int i = 0; i < terms.size(); i++) {
        if (meetsAll(labels, terms.get(i))) {
          return true;
        }
      }
      return false;
    }

    @Override
    public String toString() {
      return terms.isEmpty()
          ? "no node"
          : terms.stream().map(Joiner.on(" and ")::join).collect(joining(", or "));
    }
  }

  private NodeSelector(Iterable<LabelRequirement> required, Iterable<AnyOfTerms> choices) {
    this.required = distinct(required);
    this.choices = distinct(choices);
    int sum = this.required.hashCode();
    for (AnyOfTerms choice : this.choices) {
      sum = 31 * sum + choice.terms.hashCode();
    }
    hash = sum;
  }

  /** Matches nodes that meet every requirement. */
  public static NodeSelector allOf(List<LabelRequirement> requirements) {
    return new NodeSelector(requirements, List.of());
  }

  /** Matches nodes that meet every requirement of at least one term; none if there is no term. */
  public static NodeSelector anyOf(List<? extends List<LabelRequirement>> terms) {
    ImmutableList<ImmutableList<LabelRequirement>> distinct =
        terms.stream().map(NodeSelector::distinct).distinct().collect(toImmutableList());
    if (distinct.stream().anyMatch(List::isEmpty)) {
      return ANY;
    }
    return distinct.size() == 1
        ? allOf(distinct.get(0))
        : new NodeSelector(List.of(), List.of(new AnyOfTerms(distinct)));
  }

  /** Matches the nodes that both match. Its size is at most the sum of theirs. */
  public NodeSelector and(NodeSelector other) {
    return new NodeSelector(
        Iterables.concat(required, other.required), Iterables.concat(choices, other.choices));
  }

  public boolean matches(Map<String, String> labels) {
    if (!meetsAll(labels, required)) {
      return false;
    }
    // Indexed loops, since this runs for pods times nodes and must not allocate.
    for (int i = 0; i < choices.size(); i++) {
      if (!choices.get(i).matches(labels)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeSelector that
        && hash == that.hash
        && required.equals(that.required)
        && choices.equals(that.choices);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    if (required.isEmpty() && choices.size() <= 1) {
      return choices.isEmpty() ? "any node" : choices.get(0).toString();
    }
    return Stream.concat(
            required.stream().map(String::valueOf),
            choices.stream().map(choice -> "(" + choice + ")"))
        .collect(joining(" and "));
  }

  private static boolean meetsAll(
      Map<String, String> labels, ImmutableList<LabelRequirement> requirements) {
    for (int i = 0; i < requirements.size(); i++) {
      if (!requirements.get(i).matches(labels)) {
        return false;
      }
    }
    return true;
  }

  private static <T> ImmutableList<T> distinct(Iterable<T> items) {
    return Streams.stream(items).distinct().collect(toImmutableList());
  }
}
