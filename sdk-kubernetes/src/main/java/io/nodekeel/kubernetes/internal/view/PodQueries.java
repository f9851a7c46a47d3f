package io.nodekeel.kubernetes.internal.view;

import io.nodekeel.kubernetes.internal.constraints.PodMetadata;
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.PdbInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.translate.QueryIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pod queries that are in use, and those that have come or gone. Not thread-safe. */
final class PodQueries {
  final QueryIndex tags = new QueryIndex();
  final QueryIndex preferenceTags = new QueryIndex();
  final QueryIndex budgets = new QueryIndex();
  private QueryIndex changedQueries = new QueryIndex();

  /** Adds before it removes, so that a query which stays in use disturbs no pod. */
  void update(String key, @Nullable ObjectInfo before, @Nullable ObjectInfo after) {
    List<PodQuery> changed = new ArrayList<>();
    if (after instanceof PdbInfo budget && budgets.add(key, budget.covers())) {
      changed.add(budget.covers());
    } else if (after instanceof PodMetadata pod) {
      pod.queries().stream().filter(query -> tags.add(query.tag(), query)).forEach(changed::add);
    }
    if (after instanceof PodInfo pod) {
      pod.preferences().queries().stream()
          .filter(query -> preferenceTags.add(query.tag(), query))
          .forEach(changed::add);
    }
    if (before instanceof PodInfo pod) {
      pod.preferences().queries().stream()
          .filter(query -> preferenceTags.remove(query.tag(), query))
          .forEach(changed::add);
    }
    if (before instanceof PdbInfo budget && budgets.remove(key, budget.covers())) {
      changed.add(budget.covers());
    } else if (before instanceof PodMetadata pod) {
      pod.queries().stream().filter(query -> tags.remove(query.tag(), query)).forEach(changed::add);
    }
    changed.forEach(query -> changedQueries.add(query.tag(), query));
  }

  /**
   * A test for the pods that the changes since the last call may concern; empty if there were none.
   */
  Optional<Predicate<PodMetadata>> takeChanged() {
    if (changedQueries.isEmpty()) {
      return Optional.empty();
    }
    QueryIndex taken = changedQueries;
    changedQueries = new QueryIndex();
    return Optional.of(taken::mayMatch);
  }

  void clear() {
    tags.clear();
    preferenceTags.clear();
    budgets.clear();
  }
}
