package io.nodekeel.engine.internal.group;

import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.internal.gpu.GpuModelLabels;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.LimitSettings;
import io.nodekeel.engine.internal.placement.SpendingLimits;
import io.nodekeel.engine.internal.runtime.Problems;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Reports the limits on cost and GPU models that do not match the groups. */
record LimitProblems(LimitSettings limits) {
  private static final Problems.Topic UNPRICED =
      new Problems.Topic(Reason.Code.MISCONFIGURED, "Group", "cannot grow under a cost limit");
  private static final Problems.Topic UNKNOWN_MODEL =
      new Problems.Topic(Reason.Code.MISCONFIGURED, "Group", "may escape the limits on GPU models");

  /**
   * @param read those of the managed groups that have been read
   */
  void report(Set<String> managed, Collection<GroupView> read, Problems problems) {
    if (limits.isEmpty() || read.isEmpty()) {
      return;
    }
    for (LimitSettings.CostLimit limit : limits.costs()) {
      limit
          .unmatchedBy(managed)
          .forEach(name -> problems.add(unmatched(limit.name(), "is called " + name)));
      read.stream()
          .filter(group -> limit.covers(group.id()) && group.state().pricePerHour().isEmpty())
          .forEach(
              group ->
                  problems.add(
                      UNPRICED,
                      group.id(),
                      "there is no price; give one in the provider's settings"));
    }
    for (LimitSettings.ModelLimit limit : limits.models()) {
      if (read.size() == managed.size()
          && read.stream().noneMatch(group -> SpendingLimits.isOfModel(group, limit))) {
        problems.add(unmatched(limit.name(), "has that model"));
      }
    }
    for (GroupView group : limits.models().isEmpty() ? List.<GroupView>of() : read) {
      group
          .template()
          .filter(
              shape ->
                  shape.gpus() > 0 && GpuModelLabels.valuesIn(shape.labels()).findAny().isEmpty())
          .ifPresent(
              shape ->
                  problems.add(
                      UNKNOWN_MODEL,
                      group.id(),
                      "no label names the model; set "
                          + NodeLabels.GPU_MODEL
                          + " in template.labels"));
    }
  }

  private static Reason unmatched(String limit, String predicate) {
    return Reason.of(
        Reason.Code.MISCONFIGURED, "Check " + limit + ": no managed group " + predicate + ".");
  }
}
