package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.facts.BudgetFacts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.PodFacts;

/**
 * The disruption budgets of one pod.
 *
 * @param covering those that select it
 * @param enforced those to which the Eviction API would hold its eviction
 */
record Budgets(ImmutableList<String> covering, ImmutableList<String> enforced) {
  static Budgets of(PodFacts pod, ImmutableList<String> covering, Lookup lookup) {
    boolean exempt =
        switch (pod.health()) {
          case NOT_STARTED -> true;
          case NOT_READY ->
              covering.size() == 1
                  && lookup
                      .find(Kind.BUDGET, covering.get(0))
                      .filter(BudgetFacts::exemptsUnready)
                      .isPresent();
          case READY -> false;
        };
    return new Budgets(covering, exempt ? ImmutableList.of() : covering);
  }
}
