package io.nodekeel.simulator.internal.faults.check;

/** One test of a promise. */
public enum Check {
  GROUP_MAXIMUM(1, "No action takes a group above its maximum"),
  GROUP_MINIMUM(1, "No action takes a group below its minimum"),
  CLUSTER_LIMITS(1, "No action takes the cluster beyond its limits"),
  COST_LIMITS(1, "No action takes the cost beyond a limit"),
  MODEL_LIMITS(1, "No action takes a GPU model beyond its limit"),
  LEADERSHIP(1, "Only the leader begins a change"),
  DRAINED_BEFORE_DELETION(2, "A node is deleted only after it is tainted, read again and drained"),
  SECOND_LOOK(2, "An instance without a node is deleted only after a second look"),
  CHOSEN_VICTIM(2, "No node is lost that was not named"),
  EVICTION(2, "No protected pod and no pod of a running gang is evicted"),
  DEADLINE(2, "A protection is overridden only past a deadline that the user or the cloud has set"),
  DUE_FOR_REPLACEMENT(
      2, "No node is replaced for a reason that it does not have, or that is switched off"),
  WINDOW(2, "No removal begins, and no replacement is bought, while a schedule forbids it"),
  DISRUPTION_BUDGET(2, "No more of a group's nodes are removed at once than its budgets allow"),
  VOLUMES_DETACHED(2, "A deletion waits for volumes to detach, until its timeout"),
  ONE_EFFECT(3, "A request buys once"),
  PURCHASE_NEEDED(3, "Nothing is bought for pods whose nodes are on their way"),
  PURCHASE_ADMISSIBLE(4, "Nothing is bought for work that cannot start"),
  OPTED_IN(5, "Only groups that were opted in are touched"),
  OWN_TAINT(5, "Only our own taint is set or removed"),
  STEERABLE_PODS(5, "Only pods of kube-scheduler are nominated"),
  PREEMPTIONS_NOMINATION(5, "No nomination is changed that preemption counts on"),
  FRESH_READING(6, "Nothing is deleted on stale or incomplete knowledge of its group"),
  OTHERS_CARRY_ON(6, "Other groups carry on while one cannot be read"),
  NO_POD_WAITS(7, "Once faults stop, no pod waits that could run"),
  NO_LEAKED_INSTANCE(7, "Once faults stop, no instance is leaked"),
  NO_NODE_FOR_REFUSED_PODS(
      7, "No node is kept or bought for pods that the scheduler refuses everywhere"),
  NO_LEFTOVER_NOMINATION(7, "No nomination keeps room for a pod that the scheduler refuses"),
  NO_LEFTOVER_TAINT(7, "Once faults stop, no taint is left"),
  NO_LEFTOVER_EXCLUSION(7, "Once faults stop, no node stays out of load balancers"),
  REPLACED_IN_THE_END(
      7, "Once faults stop, every node that is due is replaced unless something holds it"),
  PASS_COMPLETES(8, "No pass ends in an exception");

  private final int promise;
  private final String statement;

  Check(int promise, String statement) {
    this.promise = promise;
    this.statement = statement;
  }

  /** The promise's number in {@code docs/safety.md}. */
  public int promise() {
    return promise;
  }

  public String statement() {
    return statement;
  }
}
