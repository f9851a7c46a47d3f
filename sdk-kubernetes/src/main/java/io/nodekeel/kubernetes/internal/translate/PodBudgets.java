package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PdbInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;

/**
 * The disruption budgets of one pod.
 *
 * @param covering those that select it
 * @param enforced those to which the Eviction API would hold its eviction
 */
record PodBudgets(ImmutableList<String> covering, ImmutableList<String> enforced) {
  static PodBudgets of(PodInfo pod, ImmutableList<String> covering, Lister lister) {
    boolean exempt =
        switch (pod.health()) {
          case NOT_STARTED -> true;
          case NOT_READY ->
              covering.size() == 1
                  && lister
                      .find(Kinds.BUDGET, covering.get(0))
                      .filter(PdbInfo::exemptsUnready)
                      .isPresent();
          case READY -> false;
        };
    return new PodBudgets(covering, exempt ? ImmutableList.of() : covering);
  }
}
