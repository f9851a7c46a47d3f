package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.kubernetes.internal.constraints.PodMetadata;
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.NamespaceInfo;
import java.util.List;
import java.util.Map;

/**
 * Named pod queries, indexed so that a pod's matches are found without trying each. Not
 * thread-safe.
 */
public final class QueryIndex {
  private record Named(String name, PodQuery query) {}

  private static final Map.Entry<String, String> NO_LABEL = Map.entry("", "");

  private final Multiset<Named> uses = HashMultiset.create();

  /** Each query is filed under the values of one label that its pods must have. */
  private final SetMultimap<Map.Entry<String, String>, Named> byLabel = HashMultimap.create();

  /** Returns whether this is the first use. */
  public boolean add(String name, PodQuery query) {
    Named named = new Named(name, query);
    boolean first = uses.add(named, 1) == 0;
    if (first) {
      anchors(query).forEach(label -> byLabel.put(label, named));
    }
    return first;
  }

  /** Returns whether this was the last use. */
  public boolean remove(String name, PodQuery query) {
    Named named = new Named(name, query);
    boolean last = uses.remove(named, 1) == 1;
    if (last) {
      anchors(query).forEach(label -> byLabel.remove(label, named));
    }
    return last;
  }

  public void clear() {
    uses.clear();
    byLabel.clear();
  }

  public boolean isEmpty() {
    return uses.isEmpty();
  }

  /** The names of the queries that match, sorted. */
  public ImmutableSortedSet<String> matching(PodMetadata pod, Lister lister) {
    if (uses.isEmpty()) {
      return ImmutableSortedSet.of();
    }
    ImmutableSortedSet.Builder<String> names = ImmutableSortedSet.naturalOrder();
    for (Map.Entry<String, String> label :
        Iterables.concat(pod.labels().entrySet(), List.of(NO_LABEL))) {
      for (Named named : byLabel.get(label)) {
        if (named.query.matches(pod, namespace -> NamespaceInfo.labelsOf(namespace, lister))) {
          names.add(named.name);
        }
      }
    }
    return names.build();
  }

  /** A quick test with false positives but no false negatives. */
  public boolean mayMatch(PodMetadata pod) {
    for (Map.Entry<String, String> label : pod.labels().entrySet()) {
      if (byLabel.containsKey(label)) {
        return true;
      }
    }
    return byLabel.containsKey(NO_LABEL)
        && byLabel.get(NO_LABEL).stream().anyMatch(named -> named.query.mayCover(pod.namespace()));
  }

  private static List<Map.Entry<String, String>> anchors(PodQuery query) {
    return query.labels().stream()
        .filter(requirement -> requirement.operator() == LabelRequirement.Operator.IN)
        .findFirst()
        .map(in -> in.values().stream().map(value -> Map.entry(in.key(), value)).toList())
        .orElse(List.of(NO_LABEL));
  }
}
