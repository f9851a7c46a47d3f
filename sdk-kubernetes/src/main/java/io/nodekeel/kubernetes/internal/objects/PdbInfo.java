package io.nodekeel.kubernetes.internal.objects;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetStatus;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A PodDisruptionBudget: the pods that it covers, and how many more evictions it allows.
 *
 * @param exemptsUnready whether a pod that is not ready may go without using up an eviction
 */
public record PdbInfo(PodQuery covers, int allowed, boolean exemptsUnready) implements ObjectInfo {
  static @Nullable PdbInfo read(PodDisruptionBudget budget, ParseContext context) {
    if (budget.getSpec() == null || budget.getSpec().getSelector() == null) {
      return null;
    }
    var status = budget.getStatus();
    // The API server allows no eviction on the strength of a status that is out of date.
    boolean current =
        status != null
            && requireNonNullElse(status.getObservedGeneration(), 0L)
                >= requireNonNullElse(budget.getMetadata().getGeneration(), 0L);
    return new PdbInfo(
        covering(Selectors.of(budget.getSpec().getSelector()), context),
        current ? Math.max(0, requireNonNullElse(status.getDisruptionsAllowed(), 0)) : 0,
        "AlwaysAllow".equals(budget.getSpec().getUnhealthyPodEvictionPolicy())
            || (status != null && isMet(status)));
  }

  /** The API server takes a budget that desires no pod for one that has no status yet. */
  private static boolean isMet(PodDisruptionBudgetStatus status) {
    int desired = requireNonNullElse(status.getDesiredHealthy(), 0);
    return desired > 0 && requireNonNullElse(status.getCurrentHealthy(), 0) >= desired;
  }

  /** A malformed budget could cover any pod of its namespace, so it allows no eviction there. */
  static PdbInfo unreadable(GenericKubernetesResource object, String flaw, ParseContext context) {
    return new PdbInfo(covering(List.of(), context), 0, false);
  }

  private static PodQuery covering(List<LabelRequirement> labels, ParseContext context) {
    return PodQuery.of(labels, List.of(PodQuery.Scope.of(context.namespace())));
  }
}
