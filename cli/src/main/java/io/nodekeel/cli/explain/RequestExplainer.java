package io.nodekeel.cli.explain;

import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.cli.plan.ClusterPlan;

/** Says whether a request for room has it, or why not. */
final class RequestExplainer {
  private static final int MOST_SHAPES = 4;

  private RequestExplainer() {}

  static Explanation explain(CapacityRequest request, ClusterPlan plan, RunningAutoscaler running) {
    Reason answer =
        plan.outcome()
            .capacityRequests()
            .getOrDefault(request.id(), Reason.of(Reason.Code.OTHER, "The policy gave no answer."));
    boolean fits = answer.code() == Reason.Code.FITS_EXISTING_NODE;
    return new Explanation("Request", request.id(), fits ? "has room" : "waits")
        .because(answer)
        .line(
            "Reported",
            running
                .reasonFor("capacityRequests", request.id())
                .filter(text -> !text.equals(answer.message()))
                .orElse(""))
        .line("Growth", answer.code() == Reason.Code.NODE_ON_ITS_WAY ? growth(plan) : "")
        .line("Asks", asks(request));
  }

  /** The answer counts nodes as on their way that no autoscaler may have ordered yet. */
  private static String growth(ClusterPlan plan) {
    String nodes =
        plan.snapshot().groups().keySet().stream()
            .flatMap(group -> plan.growthOf(group).stream())
            .map(grow -> ResourceText.counted(grow.count(), "node") + " of group " + grow.groupId())
            .collect(joining(" and "));
    return nodes.isEmpty() ? "" : "For all that waits, the autoscaler would now buy " + nodes + ".";
  }

  /** A request that is held has one stand-in, which asks for nothing. */
  private static String asks(CapacityRequest request) {
    return request.pods().stream()
        .map(Pod::shape)
        .filter(shape -> shape.gpus().devices() > 0 || !shape.requests().equals(Resources.NONE))
        .collect(toImmutableMultiset())
        .entrySet()
        .stream()
        .limit(MOST_SHAPES)
        .map(
            each ->
                ResourceText.counted(each.getCount(), "pod")
                    + " of "
                    + PodExplainer.asks(requireNonNull(each.getElement())))
        .collect(joining("; "));
  }
}
