package io.nodekeel.kubernetes.internal.facts;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.nodekeel.api.cluster.LabelRequirement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A PodDisruptionBudget: the pods that it covers, and how many more evictions it allows. */
public record BudgetFacts(PodQuery covers, int allowed) implements Facts {
  static @Nullable BudgetFacts read(PodDisruptionBudget budget, Reading reading) {
    if (budget.getSpec() == null || budget.getSpec().getSelector() == null) {
      return null;
    }
    var status = budget.getStatus();
    // The API server allows no eviction on the strength of a status that is out of date.
    boolean current =
        status != null
            && requireNonNullElse(status.getObservedGeneration(), 0L)
                >= requireNonNullElse(budget.getMetadata().getGeneration(), 0L);
    return new BudgetFacts(
        covering(Selectors.of(budget.getSpec().getSelector()), reading),
        current ? Math.max(0, requireNonNullElse(status.getDisruptionsAllowed(), 0)) : 0);
  }

  /** It could cover any pod of its namespace. */
  static BudgetFacts unreadable(GenericKubernetesResource object, String flaw, Reading reading) {
    return new BudgetFacts(covering(List.of(), reading), 0);
  }

  private static PodQuery covering(List<LabelRequirement> labels, Reading reading) {
    return PodQuery.of(labels, List.of(PodQuery.Scope.of(reading.namespace())));
  }
}
