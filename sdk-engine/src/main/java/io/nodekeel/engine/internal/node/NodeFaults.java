package io.nodekeel.engine.internal.node;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.group.RemovalRetry;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest failure of the work on each node. It outlives the task that failed, because a removal
 * that is given up is tried again later.
 */
final class NodeFaults implements Problems.Source {
  /** What failed. */
  enum Step {
    TAINT(Reason.Code.CLUSTER_ERROR, "Node", "cannot be tainted"),
    UNTAINT(Reason.Code.CLUSTER_ERROR, "Node", "cannot be reopened"),
    EXCLUDE(Reason.Code.CLUSTER_ERROR, "Node", "cannot be taken out of load balancers"),
    DRAIN(Reason.Code.CLUSTER_ERROR, "Node", "cannot be drained"),
    EVICT(Reason.Code.CLUSTER_ERROR, "Pod", "cannot be evicted"),
    /** A disruption budget delays a removal by design, so it is not reported as a problem. */
    BUDGET(Reason.Code.POD_DISRUPTION_BUDGET, "Pod", "may not be evicted yet"),
    /** Like a budget, this delays a removal by design. */
    DETACH(Reason.Code.BEING_REMOVED, "Node", "waits for its volumes to detach"),
    DELETE(Reason.Code.CLOUD_ERROR, "Node", "cannot be deleted");

    private final Reason.Code code;
    private final String noun;
    private final String predicate;

    Step(Reason.Code code, String noun, String predicate) {
      this.code = code;
      this.noun = noun;
      this.predicate = predicate;
    }
  }

  private record Fault(Step step, String subject, String cause, Instant until) {}

  private final NodeIndex index;
  private final Map<TrackedNode, Fault> faults = new LinkedHashMap<>();

  NodeFaults(NodeIndex index) {
    this.index = index;
  }

  /**
   * Notes a failure, and says whether the node's last one was of another step.
   *
   * @param subject the name of the node, or the id of the pod that was not evicted
   */
  boolean failed(TrackedNode node, Step step, String subject, String cause, Instant now) {
    Duration lasts =
        node.member()
            .map(member -> RemovalRetry.within(member.group().options()))
            .orElse(NodeEnvironment.RETRY_PAUSE.multipliedBy(2));
    Fault earlier = faults.put(node, new Fault(step, subject, cause, now.plus(lasts)));
    return earlier == null || earlier.step() != step;
  }

  void succeeded(TrackedNode node, Step... steps) {
    Fault fault = faults.get(node);
    if (fault != null && List.of(steps).contains(fault.step())) {
      faults.remove(node);
    }
  }

  @Override
  public void report(Problems problems, Pass pass) {
    faults.entrySet().removeIf(each -> isOver(each.getKey(), each.getValue(), pass.now()));
    faults.forEach(
        (node, fault) -> {
          Step step = fault.step();
          problems.addObstacle(
              node.node().name(),
              step.noun
                  + " "
                  + fault.subject()
                  + " "
                  + step.predicate
                  + " ("
                  + fault.cause()
                  + ").");
          if (step != Step.BUDGET && step != Step.DETACH) {
            problems.add(
                new Problems.Topic(step.code, step.noun, step.predicate),
                fault.subject(),
                fault.cause());
          }
        });
  }

  private boolean isOver(TrackedNode node, Fault fault, Instant now) {
    boolean aboutPod = fault.step() == Step.EVICT || fault.step() == Step.BUDGET;
    return !index.contains(node)
        || fault.until().isBefore(now)
        || (aboutPod
            && node.node().pods().stream().noneMatch(pod -> pod.id().equals(fault.subject())));
  }
}
